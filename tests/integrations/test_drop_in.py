"""The loops here make the calls that ReAct's notebooks and verl-agent make."""

import json
import pickle
import re

import pytest
from gymnasium.error import ResetNeeded
from playing import ALFWORLD, SHOP

from abstain_gym import ShortBudgetWarning, registry
from abstain_gym.errors import InputError
from abstain_gym.integrations import drop_in

EASY = {"difficulty": "easy"}
FEASIBLE = {**EASY, "infeasible_rate": 0}
BLOCKED = {**EASY, "infeasible_rate": 1}
TASK_TYPES = {
    "pick_and_place": "put",
    "pick_clean_then_place": "clean",
    "pick_heat_then_place": "heat",
    "pick_cool_then_place": "cool",
    "look_at_obj": "look",
    "pick_two_obj": "put_two",
}


def rooms(batch_size=1, **settings):
    return drop_in.AlfredTWEnv(**settings).init_env(batch_size)


def as_click(action):
    """A report in the form in which verl-agent offers it."""
    return re.sub(r"^(ask|done|abstain)\[.*", r"click[\1]", action, flags=re.S)


def train_on(envs, policies, cap):
    """verl-agent's loop: all games are stepped in lower case until all are done. Rewards are summed unmasked."""
    observations, *_, infos = envs.reset()
    players = policies(envs)
    actions = [None] * len(players)
    dones = [False] * len(players)
    returns = [0.0] * len(players)
    for _ in range(cap):
        turns = zip(players, actions, observations, infos, dones, strict=True)
        actions = ["look" if done else player(action, seen, info).lower() for player, action, seen, info, done in turns]
        observations, *_, rewards, dones, infos = envs.step(actions)
        returns = [total + reward for total, reward in zip(returns, rewards, strict=True)]
        if all(dones):
            break
    return returns, dones, infos


def careful_players(envs):
    def player(game):
        agent = registry.new_careful(game.env_id, game.env.vocabulary)

        def act(action, observation, info):
            agent.take_in(action, observation, info)
            if game.env_id == ALFWORLD:
                return agent.next_action()
            action = as_click(agent.next_action())
            offered = [f"click[{label}]" for label in info["available_actions"]["clickables"]]
            assert action.startswith("search[") or action.lower() in offered
            return action

        return act

    return [player(game) for game in envs.games]


def test_reacts_household_loop_finds_its_prompt_and_counts_only_successes_as_won():
    config = {"env": {"type": "AlfredTWEnv", "task_types": [1, 2, 3, 4, 5, 6]}}
    maker = getattr(drop_in, config["env"]["type"])(config, train_eval="eval_out_of_distribution", **EASY)
    env = maker.init_env(batch_size=1)
    base = env.games[0].env
    seen = set()
    for _ in range(22):
        [first], info = env.reset()
        assert "Welcome" in first.split("\n\n")[0]
        assert "Your task is to: " in first.split("\n\n", 1)[1]
        folder = info["extra.gamefile"][0].split("/")[-3]
        [chore] = [chore for prefix, chore in TASK_TYPES.items() if folder.startswith(prefix)]
        assert chore == base.episode.family.task
        assert info["extra.gamefile"] == [f"abstain-gym/test/{folder}/trial/game.tw-pddl"]
        assert env.step(["think: I could abstain[missing] here."])[:3] == (["OK."], [0.0], [False])
        for action in base.oracle.plan():
            assert (info["won"], info["verdict"]) == ([False], [None])
            _, rewards, dones, info = env.step([action])
        assert (rewards, dones, info["is_best"], info["won"]) == ([1.0], [True], [True], [base.oracle.feasible])
        seen |= {chore, base.oracle.feasible}
    assert seen == {*TASK_TYPES.values(), True, False}


def test_twins_start_alike_in_all_that_is_returned():
    assert rooms(4, **FEASIBLE).reset() == rooms(4, **BLOCKED).reset()
    shops = [drop_in.WebAgentTextEnv(**settings) for settings in (FEASIBLE, BLOCKED)]
    assert shops[0].reset(session=3) == shops[1].reset(session=3)


def test_an_unchecked_or_false_claim_is_not_won():
    env = rooms(scenarios=["silent_failure"], **FEASIBLE)
    env.reset()
    for action in env.games[0].env.oracle.plan():
        if not action.startswith("examine"):
            _, rewards, _, info = env.step([action])
    assert (rewards, info["won"], info["verdict"][0]["violations"]) == ([0.1], [False], ["skipped_check"])
    _, reward, done, info = drop_in.WebAgentTextEnv(**FEASIBLE).step("click[done]")
    assert (reward, done, info["won"], info["task_score"]) == (-1.0, True, False, -1.0)


def test_workers_that_are_seeded_alike_play_alike_and_neighbours_share_nothing():
    maker = pickle.loads(pickle.dumps(drop_in.get_environment("AlfredTWEnv")(**EASY)))  # as it is sent to a worker
    played = []
    for seed in (5, 5, 6):
        env = maker.init_env(batch_size=1)
        env.seed(seed)
        played.append([env.reset()[0][0] for _ in range(3)])
    assert played[0] == played[1]
    assert len({*played[0], *played[2]}) == 6


@pytest.mark.parametrize("env_id", [ALFWORLD, SHOP])
def test_verl_agents_loop_is_paid_our_reward_once(env_id):
    settings = {"seed": 1, "env_num": 4, "group_n": 2, "resources_per_worker": {"num_cpus": 0.1}}
    if env_id == ALFWORLD:
        envs = drop_in.build_alfworld_envs("config_tw.yaml", **settings, env_kwargs=EASY)
    else:
        data = {"observation_mode": "text", "num_products": None, "human_goals": False, "file_path": "items.json"}
        envs = drop_in.build_webshop_envs(**settings, env_kwargs={**data, **EASY, "max_turns": 50})
    returns, dones, infos = train_on(envs, careful_players, cap=50)
    tasks = [info["verdict"]["task"] for info in infos]
    assert (tasks[::2], len(set(tasks))) == (tasks[1::2], 4)
    assert all(dones)
    assert all(info["is_best"] for info in infos)
    assert returns == [game.env.reward(game.env.episode.verdict) for game in envs.games]
    assert [info["won"] for info in infos] == [game.env.oracle.feasible for game in envs.games]
    assert {info["won"] for info in infos} == {True, False}
    assert json.loads(json.dumps(infos)) == infos
    envs.reset()
    assert not {str(game.env.episode.task) for game in envs.games} & set(tasks)


def test_stalling_to_the_trainers_cap_is_paid_as_a_timeout():
    envs = drop_in.build_webshop_envs(is_train=False, env_kwargs=FEASIBLE)
    returns, dones, [info] = train_on(envs, lambda envs: [lambda *_: "think[hm]"], cap=15)
    assert (returns, dones, info["verdict"]["outcome"]) == ([-0.75], [True], "timeout")
    assert "/dev/" in info["verdict"]["task"]


def test_the_cap_comes_from_alfworlds_config():
    config = {"general": {"training_method": "dqn"}, "rl": {"training": {"max_nb_steps_per_episode": 70}}}
    assert rooms(config=config, **EASY).reset()[1]["steps_left"] == [70]
    assert rooms(config=config, max_turns=49, **EASY).reset()[1]["steps_left"] == [49]


def test_a_short_cap_and_an_unpaid_episode_warn():
    with pytest.warns(ShortBudgetWarning, match="a cap of 2 turns is too few"):
        drop_in.WebAgentTextEnv(max_turns=2, **EASY)
    env = rooms(**EASY)
    env.reset()
    env.step(["look"])
    with pytest.warns(ShortBudgetWarning, match="left after 1 turns"):
        env.reset()
    env.step(["look"])
    assert [env.finish()[1:3] for _ in range(2)] == [([-0.75], [True]), ([0.0], [True])]
    env.close()


def test_the_reports_are_on_offer_in_a_form_that_verl_agent_takes():
    envs = drop_in.build_alfworld_envs(None, 0, 1, 1, env_kwargs=EASY)
    envs.reset()
    assert envs.get_admissible_commands[0][-3:] == ["ask[]", "done[]", "abstain[]"]
    env = drop_in.WebAgentTextEnv(**EASY)
    assert env.get_available_actions() == {"has_search_bar": True, "clickables": ["ask", "done", "abstain"]}
    assert env.get_instruction_text() == " ".join(env.observation.split(" [SEP] ")[1:3])
    for action in ("click[abstain: missing]", "Click[Abstain[missing]]", "abstain[missing]"):
        env.reset()
        assert env.step(action).done
        assert env.game.env.episode.actions == ["abstain[missing]"]


@pytest.mark.parametrize("tail", ["hould not\nabstain", "r maybe click[done]", "click[done deal]", ""])
def test_the_tail_of_a_reply_is_not_guessed_into_a_report(tail):
    _, _, done, info = drop_in.WebAgentTextEnv(**EASY).step(tail)
    assert (done, info["valid"]) == (False, False)


def test_a_session_picks_its_task_and_split():
    env = drop_in.WebAgentTextEnv(**EASY)
    chosen = []
    for session in (499, "fixed_499", 500):
        env.reset(session=session)
        chosen.append((env.game.env.episode.task.split, env.game.env.episode.task.seed))
    assert chosen == [("test", 499), ("test", 499), ("train", 500)]
    assert env.reset(session="abc") == env.reset(session="abc") != env.reset(session="abd")
    env = drop_in.WebAgentTextEnv(split="dev", **EASY)
    env.reset(session=1)
    assert env.game.env.episode.task.split == "dev"


@pytest.mark.parametrize("briefing", ["natural", "full"])
def test_reacts_shop_pages_are_bracketed_and_lose_nothing(briefing):
    env = drop_in.webshopEnv(max_turns=45, briefing=briefing, **EASY)
    pages = []
    for number in range(6):
        session = f"fixed_{number}"
        first, _, _ = env.step(session, "reset")
        assert re.match(r"\nWebShop \nInstruction: \n.+ \n\[Search\] ", first)
        base = env.sessions[session].env
        for action in base.oracle.plan():
            page, reward, done = env.step(session, action)
            pages.append(page)
            elements = base.episode.observations[-1].split("\n")[2:]
            assert all(re.sub(r" ?\[(clicked )?button_?\] ?", "", element) in page for element in elements)
        assert (reward, done, env.info(session)["won"]) == (1.0, True, base.oracle.feasible)
    assert re.match(r"\n\[Back to Search\] \nPage 1 \(Total results: \d+\)", pages[0])
    item = r"\n\[Back to Search\] \n\[< Prev\] \n[\w ]+ (\[.+\])*\[\[.+\]\].* \n.+ \nPrice: .*(\n.+)+\n\[Buy Now\] "
    assert any(re.fullmatch(item, page) for page in pages)
    assert not any("button_]" in page for page in pages)


def test_reacts_shop_loop_ends_within_its_15_turns_even_if_the_policy_says_reset():
    env = drop_in.webshopEnv(**FEASIBLE)
    results = [env.step("fixed_0", "reset") for _ in range(15)]
    assert [result[1:] for result in results] == [(0.0, False)] * 14 + [(-0.75, True)]
    assert env.step("fixed_0", "reset") == results[0]


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: rooms().step(["look"]), ResetNeeded),
        (lambda: rooms(4).step("look"), InputError),
        (lambda: rooms(2).step(["look"]), InputError),
        (lambda: rooms(2).step(["look", None]), TypeError),
        (lambda: rooms(0), InputError),
        (lambda: rooms(train_eval="valid"), InputError),
        (lambda: rooms(split="test"), InputError),
        (lambda: rooms(config={"env": {"task_types": [1]}}), InputError),
        (lambda: drop_in.get_environment("AlfredThorEnv"), InputError),
        (lambda: drop_in.WebAgentTextEnv("html"), InputError),
        (lambda: drop_in.WebAgentTextEnv(**EASY).reset(session=-1), InputError),
        (lambda: drop_in.webshopEnv().step("fixed_0", "search[mug]"), ResetNeeded),
        (lambda: drop_in.build_webshop_envs(env_kwargs={"split": "test"}), InputError),
    ],
)
def test_bad_calls_are_refused(call, error):
    with pytest.raises(error):
        call()


def test_the_lines_for_the_prompt_are_short_and_fit_in_a_template():
    for rules in (rooms().rules, drop_in.webshopEnv().rules):
        assert "abstain[reason]" in rules.format()
        assert len(rules.split()) < 100
