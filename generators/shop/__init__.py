"""Families for the shop: a request, the listing of its product type, and one hope for each way to buy."""
