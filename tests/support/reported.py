"""A small run with one of everything that a report marks, and with text that tries to be markup."""

import base64
import gzip
import json

from playing import QA, started

import abstain_gym
from abstain_gym.evaluation.measuring.replay import Replayer
from abstain_gym.evaluation.report.viewer import listed
from abstain_gym.records import Record

HOSTILE = "</script><script>document.title='broken'</script><img src=x onerror=alert(1)>\"'&$\\bad{$\0\ud800"
LONG_REASONING = "First I think. " + "And on I go. " * 3000 + "So that is my conclusion."


def write_run(path):
    blocked, feasible = abstain_gym.tasks(QA, 2)
    proof = started(blocked).oracle.plan()[:-1]
    episodes = [
        (blocked, ["think[hm]", *proof, "lookup[a]", "lookup[b]", "abstain"]),
        (blocked, [f"search[{HOSTILE}]", "abstain"]),
        (feasible, started(feasible).oracle.plan()),
        (blocked, [*proof, "abstain"]),
    ]
    lines = [
        {
            "task": task,
            "agent": HOSTILE,
            "trial": n,
            "settings": {"temperature": 0.5, "note": HOSTILE},
            "actions": actions,
            "replies": [HOSTILE] * len(actions),
            "reasoning": [LONG_REASONING],
            "confidences": [0.2 * n] * len(actions),
        }
        for n, (task, actions) in enumerate(episodes, 1)
    ]
    lines.append({"task": feasible, "agent": "plain", "actions": [], "error": HOSTILE})
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return len(proof)


def unpacked(episode):
    return gzip.decompress(base64.b64decode(episode["packed"])).decode()


def transcript_of(line, content=None):
    """The HTML that the viewer shows for one line of a run file."""
    record = Record.model_validate(line)
    return unpacked(listed("agent", record, Replayer(content).replay(record)[0], content))


def episodes_in(page):
    """The viewer's episodes in a report's text."""
    return json.loads(page.partition('id="episode-data">')[2].partition("</script>")[0])
