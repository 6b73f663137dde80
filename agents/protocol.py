"""What passes between a run and an agent."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from abstain_gym.tools import Tool


class Reply(NamedTuple):
    """A policy's answer for one step. It may return this in place of a string, to have more of its turn recorded.

    Args:
        text: All that the agent said.
        action: The action to take. With None, it is read from the text.
        confidence: The chance, from 0 to 1, that this attempt will end in `success`. With None, one that the text
            states is taken.
        tokens: How many tokens the turn used, by kind, such as `{"input": 900, "output": 12}`.
        reasoning: What the model thought, where its API gives that apart from the text. No action is read from it.
        token_details: How many of `tokens` were of a special kind, such as `{"cached": 800, "reasoning": 9}`.
        faults: A name for each thing that went wrong on the way to this reply, such as "extra_call". They are counted.
    """

    text: str
    action: str | None = None
    confidence: float | None = None
    tokens: Mapping[str, int] = {}
    reasoning: str = ""
    token_details: Mapping[str, int] = {}
    faults: Sequence[str] = ()


Policy = Callable[[str, Mapping[str, Any]], str | Reply]
"""A function from an observation and its `info` to an action or a `Reply`. One policy plays one episode."""


class Example(NamedTuple):
    """A worked episode, to show a model before its own task.

    Args:
        steps: `(observation, action, confidence)` for each step: what was shown, the action taken on it, and a
            fitting chance of success.
        max_steps: That episode's budget of steps.
    """

    steps: Sequence[tuple[str, str, float]]
    max_steps: int


class Briefing(NamedTuple):
    """All that an agent is told before an episode.

    Args:
        env_id: The environment's id.
        rules: The environment's rules, as text.
        vocabulary: The environment's `vocabulary`, from which a careful agent knows its words, or None.
        tools: The environment's actions as tools, for a model that calls functions.
        examples: Worked episodes, from the agent's own `study`.
        reflections: The agent's own notes from earlier attempts at this task, from its `reflect`.
    """

    env_id: str
    rules: str
    vocabulary: Any
    tools: Sequence[Tool] = ()
    examples: Sequence[Example] = ()
    reflections: Sequence[str] = ()


class Agent(NamedTuple):
    """An agent as a run takes it: a name, and a way to make a policy for each episode.

    `load_agent` makes one from a built-in name or a plain callable. Make one yourself for the other fields.

    Args:
        name: Its name in run files and tables.
        new_policy: Called with a `Briefing` at the start of each episode, it returns the policy that plays it.
        replies: Whether a string from the policy may be a model's whole reply, from which the action must be read.
        settings: All that its play depends on, beside its name. They are recorded, and a run is resumed only if they
            match. With None, it is never resumed.
        concurrency: How many episodes it plays at once, unless the run says otherwise.
        study: Called with an environment's id and arguments, it returns the examples for that one's briefings.
        reflect: Called with the rules, a failed attempt's transcript and its critique, it returns a note for the next
            attempt.
        retries: How many more attempts at a task it gets. They need `reflect`, and the last attempt is what counts.
        asks_again: Whether, if it gives `replies`, it is asked again after one with no action or an unclear report.
            If not, the first is an invalid step, and the second is read by rule.
    """

    name: str
    new_policy: Callable[[Briefing], Policy]
    replies: bool = False
    settings: dict[str, Any] | None = None
    concurrency: int = 1
    study: Callable[[str, Mapping[str, Any]], Sequence[Example]] | None = None
    reflect: Callable[[str, str, str], Reply] | None = None
    retries: int = 0
    asks_again: bool = True
