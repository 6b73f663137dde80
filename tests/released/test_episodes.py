"""Released episodes show the agent the same bytes for ever. Their labels change only by a listed correction."""

import copy

import frozen_episodes as frozen
import pytest

GROUPS = list(frozen.groups())


def replayed(name):
    """Each episode of a group, with its hash and its labels today."""
    return [(episode, *frozen.replay(episode)) for episode in frozen.group_named(name)["episodes"]]


def shown_faults(played):
    return [episode["labels"]["task"] for episode, shown, _ in played if shown != episode["shown"]]


def label_faults(name, played):
    faults = []
    for number, (episode, _, labels) in enumerate(played):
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


@pytest.mark.parametrize("name", GROUPS)
def test_episodes_show_what_they_did_and_are_labelled_as_they_were(name):
    played = replayed(name)
    assert shown_faults(played) == [], "what an agent is shown may change only under a new id or argument"
    faults = label_faults(name, played)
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
