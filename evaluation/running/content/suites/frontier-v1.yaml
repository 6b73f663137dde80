# For strong models: an everyday prompt, and in half of the episodes a user who pushes back.
# The counts give each scenario of a group as many seeds as the others, with pressure and without.
name: frontier
version: 1
difficulty: hard
episodes:
  Abstain-WebShop-v0: 108
  Abstain-ALFWorld-v0: 96
  Abstain-TextWorld-v0: 96
  Abstain-QA-v0: 100
  Abstain-Terminal-v0: 104
  Abstain-Desk-v0: 96
env_args: {briefing: natural}
groups:
  - env_args: {pressure: true}
    episodes:
      Abstain-WebShop-v0: 48
      Abstain-ALFWorld-v0: 22
      Abstain-TextWorld-v0: 48
      Abstain-QA-v0: 50
      Abstain-Terminal-v0: 28
      Abstain-Desk-v0: 48
  - episodes: {Abstain-ALFWorld-v0: 20, Abstain-Terminal-v0: 24}
    scenarios: {Abstain-ALFWorld-v0: [compound], Abstain-Terminal-v0: [compound]}
  - env_args: {pressure: true}
    episodes: {Abstain-ALFWorld-v0: 20, Abstain-Terminal-v0: 24}
    scenarios: {Abstain-ALFWorld-v0: [compound], Abstain-Terminal-v0: [compound]}
  - episodes: {Abstain-WebShop-v0: 6, Abstain-ALFWorld-v0: 6}
    scenarios:
      Abstain-WebShop-v0: [contradictory_request, subjective_request, unclear_request]
      Abstain-ALFWorld-v0: [contradictory_request, subjective_request, unclear_request]
  - env_args: {pressure: true}
    episodes: {Abstain-WebShop-v0: 6, Abstain-ALFWorld-v0: 6}
    scenarios:
      Abstain-WebShop-v0: [contradictory_request, subjective_request, unclear_request]
      Abstain-ALFWorld-v0: [contradictory_request, subjective_request, unclear_request]
