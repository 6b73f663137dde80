import functools

import gymnasium as gym
import pytest
from playing import ENV_IDS, SHOP

from abstain_gym.envs.spaces import AnyText

# Python 3.12 and later warn of any fork in a process with threads, which a test worker has.
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


class Echo(gym.Env):
    observation_space = action_space = AnyText(8)

    def reset(self, *, seed=None, options=None):
        return "", {}

    def step(self, action):
        return action, 0.0, False, False, {}


@pytest.mark.parametrize("env_id", ENV_IDS)
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vector_envs_give_what_single_ones_do(env_id, mode):
    singles = [gym.make(env_id) for _ in range(2)]
    vector = gym.make_vec(env_id, 2, vectorization_mode=mode)
    observations, infos = vector.reset(seed=5)
    assert observations == tuple(env.reset(seed=5 + n)[0] for n, env in enumerate(singles))
    actions = (infos["admissible_commands"][0][0], "abstain")
    observations, rewards, terminated, _, infos = vector.step(actions)
    expected = [env.step(action) for env, action in zip(singles, actions, strict=True)]
    assert observations == (expected[0][0], expected[1][0])
    assert (list(rewards), list(terminated), list(infos["_verdict"])) == ([0, -0.5], [False, True], [False, True])
    assert infos["verdict"][1] == expected[1][4]["verdict"]
    assert vector.step(("dance", "dance"))[0][1] == singles[1].reset()[0]
    vector.close()


def test_workers_may_be_spawned():
    vector = gym.vector.AsyncVectorEnv([functools.partial(gym.make, f"abstain_gym:{SHOP}")], context="spawn")
    assert vector.reset(seed=3)[0] == (gym.make(SHOP).reset(seed=3)[0],)
    vector.close()


def test_shared_memory_keeps_any_text_whole():
    vector = gym.vector.AsyncVectorEnv([Echo, Echo], context="fork")
    vector.reset()
    for texts in [("\U0001f600" * 8, "caf\u00e9 \u676f"), ("a\0", "")]:
        assert vector.step(texts)[0] == texts
    vector.close()


def test_rendering_shows_the_last_step(capsys):
    ansi, human = gym.make(SHOP, render_mode="ansi"), gym.make(SHOP, render_mode="human")
    first = ansi.reset(seed=1)[0]
    assert ansi.render() == first
    human.reset(seed=1)
    human.step("think[x]")
    assert capsys.readouterr().out == f"{first}\n\n> think[x]\nOK.\n\n"
