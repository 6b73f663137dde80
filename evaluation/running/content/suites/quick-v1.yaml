# For trying things out: too small to rank by, and it needs no extra.
name: quick
version: 1
difficulty: easy
episodes:
  Abstain-WebShop-v0: 10
  Abstain-ALFWorld-v0: 10
  Abstain-TextWorld-v0: 10
  Abstain-QA-v0: 10
