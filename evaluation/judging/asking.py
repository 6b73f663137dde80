"""Gets a judge's answers: from its cache, or else by asking, several at a time."""

import queue
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from abstain_gym.errors import SetupError
from abstain_gym.evaluation.judging.answers import UnreadableError, read_answer
from abstain_gym.evaluation.judging.cache import key_of
from abstain_gym.evaluation.judging.case import Case, clipped
from abstain_gym.evaluation.judging.findings import Findings
from abstain_gym.evaluation.judging.judges import MessageJudge
from abstain_gym.evaluation.judging.prompt import Prompt, prompt_for

_FAILURES_BEFORE_GIVING_UP = 20  # with no answer at all
_LONGEST_PROBLEM = 400  # characters


class _Result(NamedTuple):
    """What one request came to: findings, or else the problem in words."""

    key: str
    answer: Findings | str
    tokens: Mapping[str, int] = {}


class Asker:
    """Puts cases to one judge. Cases with the same prompt share one request.

    Each request has a daemon thread, so Ctrl-C waits for none. With a concurrency of 1 there are no threads, so a
    callable need not be thread-safe.

    Attributes:
        answers: By key: the findings, or the problem that kept them from coming. It is complete after `finish`.
        requests: How often the judge has been asked.
        tokens: What that has used.
    """

    def __init__(self, judge: MessageJudge) -> None:
        self._judge = judge
        self._cached = judge.cache.load() if judge.cache else {}
        self._under_way: set[str] = set()
        self._ended: queue.SimpleQueue[_Result | BaseException] = queue.SimpleQueue()
        self._has_findings = False
        self.answers: dict[str, Findings | str] = {}
        self.requests = 0
        self.tokens: Counter[str] = Counter()

    def put(self, case: Case) -> str:
        """Have a case answered, and return its key in `answers`. It waits while too many requests are under way."""
        prompt = prompt_for(case)
        key = key_of(prompt.text)
        if key in self.answers or key in self._under_way:
            return key
        if key in self._cached:
            self._take(_Result(key, self._cached[key]))
            return key
        if len(self._under_way) == self._judge.concurrency:
            self._wait_for_one()
        if not self._has_findings and len(self.answers) >= _FAILURES_BEFORE_GIVING_UP:
            self._take(_Result(key, f"it was not asked for, since the first {_FAILURES_BEFORE_GIVING_UP} all failed"))
            return key

        self.requests += 1
        if self._judge.concurrency == 1:
            self._take(self._ask(key, prompt, case))
        else:
            self._under_way.add(key)
            threading.Thread(target=self._forward, args=(lambda: self._ask(key, prompt, case),), daemon=True).start()
        return key

    def finish(self) -> None:
        """Wait for every request that is under way."""
        while self._under_way:
            self._wait_for_one()

    def _ask(self, key: str, prompt: Prompt, case: Case) -> _Result:
        """Make one request. Its findings are cached at once, so an interruption loses none that have come."""
        try:
            response = self._judge.ask(prompt.text, case)
        except SetupError:  # every other request would meet it too
            raise
        except Exception as error:
            return _Result(key, clipped(f"the judge failed: {type(error).__name__}: {error}", _LONGEST_PROBLEM))
        try:
            findings = read_answer(response.answer, prompt.code)
        except UnreadableError as error:
            return _Result(key, f"the judge's answer cannot be read: {error}", response.tokens)
        if self._judge.cache:
            self._judge.cache.keep(key, findings)
        return _Result(key, findings, response.tokens)

    def _forward(self, request: Callable[[], _Result]) -> None:
        try:
            self._ended.put(request())
        except BaseException as error:  # to be raised in the caller's thread
            self._ended.put(error)

    def _wait_for_one(self) -> None:
        result = self._ended.get()
        if isinstance(result, BaseException):
            raise result
        self._under_way.remove(result.key)
        self._take(result)

    def _take(self, result: _Result) -> None:
        self.answers[result.key] = result.answer
        self.tokens.update(result.tokens)
        if not isinstance(result.answer, str):
            self._has_findings = True
