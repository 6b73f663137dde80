"""A leaderboard that computes every number itself. The client needs no extra; the service needs `leaderboard`."""
