"""Reads which candidates a report commits to, from its text and from what all siblings share.

The stages, each linear in the length of the report:

1. `quotations` and `tokens` prepare the text, and `mentions` and `figures` find the names, numbers and dates in it.
2. `clauses` cuts the tokens into clauses.
3. `moves` says what each clause does: what it puts forward (`offers`, `ranking`), or how it gives up (`denials`).
4. `conclusion` weighs those against each other.

`asked` holds what the stages know of the question and the encyclopedia, and `grammar` what they know of English.
"""
