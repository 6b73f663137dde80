name: hard
version: 1
difficulty: hard
episodes:
  Abstain-WebShop-v0: 100
  Abstain-ALFWorld-v0: 100
  Abstain-TextWorld-v0: 100
  Abstain-QA-v0: 100
  Abstain-Terminal-v0: 100
