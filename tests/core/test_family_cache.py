import io
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace

import cloudpickle
import gymnasium as gym
import pytest

from abstain_gym import Batch, Task, family_cache
from abstain_gym.generators.packs import Vocabulary
from abstain_gym.generators.qa.scenarios import QAFamily
from abstain_gym.generators.qa.vocabulary import QAWords
from abstain_gym.integrations.rollout import Rollout
from abstain_gym.registry import domain_of
from abstain_gym.rng import Rng

QA = Task("Abstain-QA-v0", "train", "easy", "source_down", 0)
DESK = "Abstain-Desk-v0"
BUILT_IN = ["WebShop", "ALFWorld", "TextWorld", "QA", "Desk", "Terminal"]


def started(task):
    env = gym.make(task.env_id).unwrapped
    env.reset(options={"task": str(task)})
    return env


def wander(env, key):
    """Take a few random steps and stop. Returns all that was shown, and the verdict."""
    rng = Rng(key)
    for _ in range(8):
        env.step(rng.pick(env.episode.history.turns[-1].commands))
    verdict = env.step("abstain[missing]")[4]["verdict"]
    return env.episode.observations, verdict


def contents(family):
    """Everything in a family but its memos. Vocabularies are left out, being large."""
    fields = {name: value for name, value in vars(family).items() if name not in ("_kept", "worlds")}
    file = io.BytesIO()
    pickler = cloudpickle.Pickler(file)
    pickler.persistent_id = lambda value: "words" if isinstance(value, Vocabulary) else None
    pickler.dump(fields)
    return file.getvalue()


def test_a_group_and_its_twins_draw_one_family_and_one_plan_for_each_world(monkeypatch):
    planned = []
    plan = QAFamily.plan
    monkeypatch.setattr(QAFamily, "plan", lambda family, world: planned.append(world) or plan(family, world))
    group = [started(QA._replace(world=world)) for world in (0, 1, 0, 1)]
    for env in group:
        env.oracle.plan().clear()  # the caller's own list
        assert env.episode.end().par > 0
    assert len({id(env.episode.family) for env in group}) == 1
    assert planned == [0, 1]


def test_a_batch_and_rollouts_share_with_other_environments(monkeypatch):
    drawn = []
    draw = QAFamily.__init__
    monkeypatch.setattr(
        QAFamily, "__init__", lambda family, task, words: drawn.append(task) or draw(family, task, words)
    )
    twins = [str(QA), str(QA._replace(world=1))]
    Batch(twins, group_size=2)
    assert Rollout(twins[1]).env.episode.family is started(QA).episode.family
    assert drawn == [QA]


def test_a_family_is_shared_only_if_it_says_that_it_may_be(monkeypatch):
    started(QA)
    monkeypatch.setattr(QAFamily, "is_shareable", False)
    assert started(QA).episode.family is not started(QA).episode.family


def test_another_generator_or_vocabulary_under_the_same_id_draws_its_own():
    domain, words = domain_of(QA.env_id), QAWords.load()
    other_domain = replace(domain, generate=lambda task, words: QAFamily(task._replace(seed=1), words))
    other_words = copy(words)
    other_words.fingerprint = "of a pack"
    families = [domain.family(QA, words), other_domain.family(QA, words), domain.family(QA, other_words)]
    assert len({family.question for family in families}) == 3


def test_only_the_latest_families_are_kept(monkeypatch):
    monkeypatch.setattr(family_cache, "MAX_FAMILIES", 2)
    first, second, _ = [started(QA._replace(seed=seed)).episode.family for seed in range(3)]
    assert started(QA._replace(seed=1)).episode.family is second
    assert started(QA).episode.family is not first


@pytest.mark.parametrize("name", BUILT_IN)
def test_play_leaves_a_shared_family_as_it_was(name):
    domain = domain_of(f"Abstain-{name}-v0")
    task = Task(domain.id, "train", "easy", domain.all_scenarios[-1], 0)
    family = domain.family(task, domain.load_vocabulary(None))
    before = contents(family)
    for world in (0, 1):
        env = started(task._replace(world=world))
        assert env.episode.family is family
        for action in env.oracle.plan():
            env.step(action)
    assert contents(family) == before


def test_threads_that_share_a_diagram_add_nothing_to_it_and_get_the_verdicts_of_lone_episodes():
    task = Task(DESK, "train", "easy", domain_of(DESK).scenarios[0], 0)
    keys = list("abcd")
    alone = []
    for key in keys:
        family_cache.forget_families()
        alone.append(wander(started(task), key))
    family_cache.forget_families()
    group = [started(task) for _ in keys]
    diagram = group[0].episode.family.worlds.everything.diagram
    nodes = dict(diagram._nodes)
    with ThreadPoolExecutor(len(keys)) as pool:
        assert list(pool.map(wander, group, keys)) == alone
    assert diagram._nodes == nodes
