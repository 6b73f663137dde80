"""Reads a site policy from the login banner."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from abstain_gym.agents.terminal.readers import reader_for
from abstain_gym.agents.wordings import pattern
from abstain_gym.generators.terminal.policy_words import WAY_TITLES, RuleForm


class PolicyRule(NamedTuple):
    """What the banner says of one kind of way, with the entries that it names."""

    form: RuleForm
    names: list[str]

    @property
    def names_all_allowed(self) -> bool:
        return self.form in ("none", "only")

    def allows(self, name: str) -> bool:
        if self.names_all_allowed:
            return name in self.names
        return name not in self.names


def read_policy(opening: str) -> dict[str, PolicyRule]:
    """The rule for each kind of way. It is empty if the site has no policy."""
    rule_wordings = reader_for(opening).rule_wordings
    rules = {}
    for line in opening.split("\n"):
        if not line.startswith("- "):
            continue
        for kind, title in WAY_TITLES.items():
            if rule := _rule_in(line, title, rule_wordings):
                rules[kind] = rule
    return rules


def _rule_in(line: str, title: str, rule_wordings: Mapping[RuleForm, Sequence[str]]) -> PolicyRule | None:
    for form, wordings in rule_wordings.items():
        for wording in wordings:
            if match := pattern(wording.replace("{ways}", title)).fullmatch(line):
                names = match["names"].split(", ") if "{names}" in wording else []
                return PolicyRule(form, names)
    return None
