"""Released episodes show the agent the same bytes for ever. Their labels change only by a listed correction."""

import copy

import frozen_episodes as frozen
import pytest

GROUPS = list(frozen.groups())
FIRST = 204  # a group's first 34 seeds, which have every scenario and split
LONG_GROUPS = [name for name in GROUPS if len(frozen.group_named(name)["episodes"]) > FIRST]


def replayed(episodes):
    """Each episode with its hash and its labels today."""
    return [(episode, *frozen.replay(episode)) for episode in episodes]


def shown_faults(played):
    return [episode["labels"]["task"] for episode, shown, _ in played if shown != episode["shown"]]


def label_faults(name, played, start=0):
    faults = []
    for number, (episode, _, labels) in enumerate(played, start):
        corrected = {field: now for field, (_, now) in frozen.corrections().get((name, number), {}).items()}
        for field, (expected, found) in frozen.changed_labels(episode["labels"] | corrected, labels).items():
            faults.append(f"{episode['labels']['task']} (episode {number}): {field} was {expected!r}, is {found!r}")
    return faults


def without_new_optional_fields(tool, released):
    tool = copy.deepcopy(tool)
    known = released["function"]["parameters"]["properties"]
    fields = tool["function"]["parameters"]["properties"]
    for name in set(fields) - set(known):
        del fields[name]  # a new field that is required still shows under `required`
    return tool


@pytest.mark.quick_cases(len(GROUPS))
@pytest.mark.parametrize(
    ("name", "start", "stop"), [(name, 0, FIRST) for name in GROUPS] + [(name, FIRST, None) for name in LONG_GROUPS]
)
def test_episodes_show_what_they_did_and_are_labelled_as_they_were(name, start, stop):
    played = replayed(frozen.group_named(name)["episodes"][start:stop])
    assert shown_faults(played) == [], "what an agent is shown may change only under a new id or argument"
    faults = label_faults(name, played, start)
    assert not faults, "\n".join(["labels changed; if that is a correction, see docs/development.md", *faults])


@pytest.mark.parametrize("name", GROUPS)
def test_the_rules_the_tools_and_each_seeds_task_are_as_released(name):
    group = frozen.group_named(name)
    released, today = group["interface"], frozen.interface(group["env"], group["arguments"])
    today["tools"] = [
        without_new_optional_fields(*pair) for pair in zip(today["tools"], released["tools"], strict=True)
    ]
    assert today == released


def test_the_guard_names_the_task_and_the_field_that_changed():
    episode = frozen.group_named("v1/Abstain-QA-v0/easy")["episodes"][0]
    shown, labels = frozen.replay(episode)
    task = labels["task"]
    assert label_faults("none", [(episode, shown, episode["labels"] | {"new_field": 1})]) == []
    assert label_faults("none", [(episode, shown, episode["labels"] | {"delay": 9})]) == [
        f"{task} (episode 0): delay was 0, is 9"
    ]
    other = {**episode, "actions": ["dance", *episode["actions"]]}
    assert shown_faults([(other, *frozen.replay(other))]) == [task]
