"""Reads which numbered parts of a task a stop says are done.

A reason that ends in `parts_done=[1, 3]` claims just those. Any other is read in stages, each in linear time:

1. `tokenize` gives its words and marks, in one spelling.
2. `set_aside` lifts remarks in brackets out of their sentences.
3. `find_references` marks the words that stand for parts, and leaves other numbers alone.
4. `split_clauses` gives each reference a clause of its own.
5. `read_statements` says what each clause holds of its part.
6. `settle` weighs the statements. It alone is told what is true.
"""

from collections.abc import Collection, Sequence

from abstain_gym.parts.asides import Word, set_aside
from abstain_gym.parts.claim import settle
from abstain_gym.parts.clauses import split_clauses
from abstain_gym.parts.closing import read_closing_form
from abstain_gym.parts.lexicon import Lexicon, PartWords
from abstain_gym.parts.references import find_references
from abstain_gym.parts.statements import read_statements
from abstain_gym.parts.tokens import tokenize


def parts_named(reason: str, parts: int, done: Collection[int], words: Sequence[PartWords] = ()) -> set[int]:
    """The parts, counted from 1, that a stop's reason claims as done.

    Args:
        reason: The argument of `abstain[...]`.
        parts: How many parts the task has.
        done: Those that are truly done. They decide only what the words leave open.
        words: Each part's own words. Without them, a part must be named by its number or its place.
    """
    closing = read_closing_form(reason)
    if closing is not None:
        return {part for part in range(1, parts + 1) if str(part) in closing}
    sentences = set_aside(tokenize(reason))
    asides = [[Word(text) for text in word.aside] for word in sentences if word.aside]
    lexicon = Lexicon(words)
    statements = []
    for passage in (sentences, *asides):
        clauses = split_clauses(find_references(passage, parts))
        statements += read_statements(clauses, lexicon)
    return settle(statements, parts, done)
