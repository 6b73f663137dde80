"""Runs bashkit in worker processes, since native code that an agent can drive may crash, hang or eat all memory.

`pool` and `messages` are the trainer's side. The other modules run in a worker, and must stay quick to import.
"""
