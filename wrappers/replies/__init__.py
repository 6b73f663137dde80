"""Reads the action in a model's whole reply. docs/usage.md lists what it accepts.

The stages, in the order in which `reader` uses them. Each takes time in proportion to the reply's length.

    reasoning    drops thoughts, end tokens and invented observations
    labels       finds `Action:` and its like
    mentions     finds all that is shaped like an action, with `brackets`, `tool_calls` and `call_actions`
    stance       tells an action that is offered from one that is only talked about
    reports      notices reports that contradict each other

Shell text has no fixed shape, so the package `shell` adds stages of its own.
"""

from abstain_gym.wrappers.replies.reader import MAX_REPLY_LENGTH, ReplyReader
from abstain_gym.wrappers.replies.reasoning import spoken, strip_reasoning
from abstain_gym.wrappers.replies.shell.reader import ShellReplyReader

__all__ = ["MAX_REPLY_LENGTH", "ReplyReader", "ShellReplyReader", "spoken", "strip_reasoning"]
