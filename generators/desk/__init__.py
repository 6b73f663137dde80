"""Generates the jobs of Abstain-Desk-v0: a ticket, the company's records, and the suppliers' offers."""
