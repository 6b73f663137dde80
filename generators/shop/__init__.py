"""Generates the shop's families: a request, the listing of its product type, and one hope for each way to buy.

Start at family.py. It draws a request (request.py), fills the listing (listing.py) with products (store.py), and
blocks each of them (obstacles.py) as the scenario says (scenarios.py).
"""
