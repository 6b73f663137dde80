"""Families for question answering: a question, a small encyclopedia, and one hope for each place a fact could be."""
