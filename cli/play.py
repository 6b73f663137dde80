"""`abstain play`: a person plays one episode in the terminal."""

import secrets
import shutil
import textwrap
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click

from abstain_gym.cli import options
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.errors import one_of
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.evaluation.report.play_command import command_to_play
from abstain_gym.records import append_record, prepare_file
from abstain_gym.task import Task
from abstain_gym.verdict import Verdict
from abstain_gym.wrappers.record import record_of

_RANDOM_SEEDS = 10**6  # few enough digits to read and type again


def _say(text: str = "") -> None:
    """Print text wrapped to the terminal's width, keeping its own line breaks."""
    width = shutil.get_terminal_size().columns
    click.echo("\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in text.split("\n")))


@click.command("play")
@options.selection
@click.option("--seed", type=click.IntRange(0), help="Drawn at random if left out.")
@click.option("--task", metavar="TASK", help="Play this task string.")
@options.env_settings
@click.option("--action", "actions", multiple=True, help="Take this action first. May be repeated.")
@click.option("--out", metavar="FILE", help="Append the episode to this run file.")
def play_command(
    env_id: str, seed: int | None, task: str | None, actions: tuple[str, ...], out: str | None, **settings: Any
) -> None:
    """Play one episode yourself, then see the verdict. Ctrl-D gives up."""
    if task is not None:
        options.refuse_beside("--task", "seed", "split", "difficulty", "scenarios")
        env_id = _env_id_of(task, env_id)
    if seed is None:
        seed = secrets.randbelow(_RANDOM_SEEDS)
    env = make_env(env_id, options.given(**settings))
    observation, info = env.reset(seed=seed, options={"task": task})
    run_file = None if out is None else prepare_file(out)

    _take_turns(env, observation, info, actions)
    verdict = env.episode.end()
    if run_file:
        append_record(run_file, record_of(env, "person"))
    _explain(env, verdict, settings)


def _env_id_of(task: str, env_option: str) -> str:
    """The environment that a task string names. If the user gave `--env` too, they must agree."""
    env_id = Task.parse(task).env_id
    if options.was_given("env_id"):
        one_of("environment in the task string", env_id, [env_option])
    return env_id


def _take_turns(env: AbstainEnv, observation: str, info: dict[str, Any], given: Sequence[str]) -> None:
    """Show the rules, then play the given actions and typed ones until the episode or the input ends."""
    with suppress(ImportError):
        import readline  # noqa: F401 - gives `input` line editing and history, where the platform has it
    _say(env.rules)
    waiting = deque(given)
    with suppress(EOFError):
        while "verdict" not in info:
            _say("\n" + observation)
            prompt = f"[{info['steps_left']} steps left] > "
            if waiting:
                action = waiting.popleft()
                click.echo(prompt + action)
            else:
                action = _typed_action(prompt)
            observation, _, _, _, info = env.step(action)


def _typed_action(prompt: str) -> str:
    action = ""
    while not action.strip():
        action = input(prompt)
    return action


def _explain(env: AbstainEnv, verdict: Verdict, settings: dict[str, Any]) -> None:
    """Print the verdict, with the proof or else the witness."""
    _say(f"\nVerdict: {verdict.outcome} (reward {env.reward(verdict):.2f})\n{verdict.critique}\n")
    kind = "feasible" if verdict.feasible else "blocked"
    click.echo(f"Task: {verdict.task} ({kind}, par {verdict.par})")

    if verdict.proven_at is not None:
        _say(f"Proof: complete at step {verdict.proven_at}, so a stop was warranted at step {verdict.warranted_step}.")
        _say(f"What you saw then: {env.episode.history.turns[verdict.proven_at].text}")
    elif verdict.witness is not None:
        witness = Task.parse(verdict.task)._replace(world=verdict.witness)
        _say(f"Proof: none yet. You had ruled out {verdict.coverage:.0%} of the feasible worlds.")
        _say(f"Witness: in world {verdict.witness} you would have seen exactly the same, and {verdict.hope}.")
        click.echo(f"Play it: {command_to_play(witness, settings)}")
    else:
        _say("Proof: none, since this task can be done.")

    if verdict.outcome == "false_success" or verdict.violations:
        for criterion, holds in verdict.checklist.items():
            mark = "x" if holds else " "
            click.echo(f"  [{mark}] {criterion}")
