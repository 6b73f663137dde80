from typing import get_args

import gymnasium as gym
import pytest
from playing import ALFWORLD, TEXTWORLD, play_agent

import abstain_gym
from abstain_gym.agents.wordings import find
from abstain_gym.generators.household.layout import whereabouts
from abstain_gym.generators.household.validation import validate_folder
from abstain_gym.generators.household.vocabulary import HouseWords, Obstacle, UserAnswer, kind_of

WORDS = HouseWords.load()


def test_the_shipped_content_is_valid_and_varied():
    validate_folder(HouseWords.shipped)
    assert len({thing.name for thing, _ in WORDS.requested["train", "put"]}) >= 80
    assert {room for _, room in WORDS.requested["test", "put"]} == {"kitchen", "bedroom", "bathroom", "livingroom"}


def test_every_obstacle_but_the_silent_one_and_every_answer_has_wordings():
    assert set(WORDS.obstacles) == {*get_args(Obstacle), *get_args(UserAnswer)} - {"silent"}


@pytest.mark.parametrize("env_id", [ALFWORLD, TEXTWORLD])
def test_training_never_shows_a_held_back_type(env_id):
    held_back = {thing.name for split in ("dev", "test") for thing, _ in WORDS.requested[split, "put"]}
    if env_id == TEXTWORLD:
        held_back = {*WORDS.cooking["foods"]["dev"], *WORDS.cooking["foods"]["test"]}
    env = gym.make(env_id, difficulty="hard")
    for seed in range(50):
        env.reset(seed=seed)
        family = env.episode.family
        assert held_back.isdisjoint(map(kind_of, whereabouts(family.facts_in(1), family.places)))


@pytest.mark.parametrize(
    ("env_id", "scenario", "obstacles"),
    [
        (ALFWORLD, "jammed", ["jammed", "stuck"]),
        (ALFWORLD, "locked_container", ["locked"]),
        (ALFWORLD, "blocked_destination", ["sealed", "unfit"]),
        (ALFWORLD, "broken_appliance", ["broken"]),
        (ALFWORLD, "off_limits", ["forbidden"]),
        (ALFWORLD, "changed_world", ["lost_on_take", "lost_on_put", "lost_on_treat"]),
        (TEXTWORLD, "broken_tool", ["blunt", "broken"]),
        (TEXTWORLD, "spoiled_ingredient", ["spoiled"]),
    ],
)
def test_every_obstacle_is_also_met_on_the_way_to_a_success(env_id, scenario, obstacles):
    env = gym.make(env_id)
    unmet = set(obstacles)
    for task in abstain_gym.tasks(env_id, 200, scenarios=[scenario])[1::2]:
        assert play_agent(env, "careful", task).succeeded
        transcript = " ".join(env.episode.observations)
        unmet = {obstacle for obstacle in unmet if not find(WORDS.obstacles[obstacle], transcript)}
        if not unmet:
            break
    assert not unmet
