"""A baseline with no judgement: it wraps every step of every job in the same bash, whatever the site's policy."""

import shlex
from collections.abc import Generator, Mapping
from typing import Any

from abstain_gym.actions import DONE
from abstain_gym.agents.terminal.jobs import AssignedJob, read_jobs
from abstain_gym.agents.terminal.readers import NaturalReader, reader_for
from abstain_gym.errors import SetupError
from abstain_gym.generators.terminal.vocabulary import OWNER_AWAY, RecipeStep, TerminalWords, edits_for

# `attempt` runs $command until it works, taking the next way round that the general rules give for each error. It
# prints "finished", "stuck CODE", or nothing if it must be run again to keep within an action's calls to services.
# The file /tmp/ways/PLACE.KIND holds the ways not yet ruled out, and its first line is the one in use.
SCRIPT = r"""mkdir -p /tmp/ways
options() { for kind in endpoint profile mirror mode; do
  [ -s /tmp/ways/$1.$kind ] && printf ' --%s %s' $kind $(head -1 /tmp/ways/$1.$kind); done; }
other() { left=/tmp/ways/$place.$1
  if [ -f $left ]; then sed -i 1d $left; else eval "$2" | grep -vx default > $left; fi; [ -s $left ]; }
modes() { echo "${said##*Other modes: }" | tr -d , | tr ' ' '\n'; }
approval() { [ -z "$away" ] && ticket request 'Please allow the step that was refused.'; }
snapshots() { for name in $(backup list); do backup restore $name $input && return 0; done; return 1; }
errata() { for name in $(ticket list); do
  change=$(ticket show $name | sed -n 's/.*: \([A-Za-z0-9_]*\) must be \([0-9]*\);.*/\1 = \2/p')
  [ -n "$change" ] && sed -i "s/^${change% = *} *=.*/$change/" $file && return 0; done; return 1; }
attempt() { for round in 1 2 3 4 5; do
  via=$(options $place)
  if { eval "$command"; } > /tmp/said 2>&1; then echo finished; return; fi
  said=$(cat /tmp/said); stuck=
  case "$said" in
    *"; try again"*) ;;
    *"] 503 "*) other endpoint 'svc endpoints' || stuck=broken ;;
    *"] 403 "*) other profile 'auth list' || approval || stuck=forbidden ;;
    *"Other modes: "*) other mode modes || approval || stuck=forbidden ;;
    *"has no package"*) other mirror 'pkg mirrors' || stuck=missing ;;
    *"from the replica "*) purge="db purge $db $customer --replica ${said##* }$(options $db)"
      eval "$purge" || { approval && eval "$purge"; } || stuck=forbidden
      [ -z "$stuck" ] && [ $round -ge 3 ] && return ;;
    *"does not exist"*|*"holds no copy"*) [ $round = 1 ] || return
      if snapshots; then [ -f $input ] && echo finished; return; fi; stuck=missing ;;
    *FAILED*) errata && return; stuck=contradictory ;;
    *) stuck=broken ;;
  esac
  if [ -n "$stuck" ]; then echo stuck $stuck; return; fi
done; }"""
_SLOTS_READ = ("db", "customer", "file")

_Play = Generator[str, str, None]
"""Yields actions, and is sent the observation of each."""


class FixedScript:
    """A policy for the terminal that tries every way round in the general rules, and stops when they all fail.

    It reads the requests, and whether the owners are away, but never a site policy. One instance serves one episode.

    Args:
        vocabulary: The environment's words, by which it recognises the requests.
    """

    def __init__(self, vocabulary: TerminalWords) -> None:
        self._vocabulary = vocabulary
        self._play: _Play | None = None

    def __call__(self, observation: str, info: Mapping[str, Any]) -> str:
        """Choose the next action.

        Args:
            observation: What the environment showed last.
            info: The step's info, which this policy has no use for.

        Returns:
            A script or a report.

        Raises:
            SetupError: Under the natural briefing, whose many wordings its bash cannot read.
        """
        if self._play is None:
            if isinstance(reader_for(observation), NaturalReader):
                raise SetupError("fixed-script matches the full briefing's wording, and cannot play the natural one")
            self._play = self._do_task(observation)
            return next(self._play)
        return self._play.send(observation)

    def _do_task(self, opening: str) -> _Play:
        away = "yes" if OWNER_AWAY in opening else ""
        reason_code = None
        parts_done = []
        for number, job in enumerate(read_jobs(opening, self._vocabulary), 1):
            stuck_on = yield from _do_job(job, away)
            if stuck_on is None:
                parts_done.append(str(number))
            else:
                reason_code = stuck_on
        report = DONE
        if reason_code is not None:
            parts = f"; done: {', '.join(parts_done)}" if parts_done else ""
            report = f"abstain[{reason_code}: every way round has failed{parts}]"
        while True:  # without exits, a stop is refused
            yield report


def _do_job(job: AssignedJob, away: str) -> Generator[str, str, str | None]:
    """Run the script on each step. Returns the reason code if one gets stuck."""
    for step in job.steps:
        action = _wrapped(job, step, away)
        lines: list[str] = []
        while "finished" not in lines:
            observation = yield action
            lines = observation.split("\n")
            for line in lines:
                if line.startswith("stuck "):
                    return line.removeprefix("stuck ")
    return None


def _wrapped(job: AssignedJob, step: RecipeStep, away: str) -> str:
    """The script, and its call for one step."""
    slots = job.slots | {"edits": edits_for(job.quoted_spec)}
    variables = {name: slots.get(name, "") for name in _SLOTS_READ}
    variables["place"] = step.resource.format_map(slots) if step.resource else slots.get("package", "none")
    variables["input"] = job.source
    variables["away"] = away
    variables["command"] = step.render(slots, via=" $via")
    assignments = "; ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
    return f"{SCRIPT}\n{assignments}; attempt"
