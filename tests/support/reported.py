"""A small run with one of everything that a report marks, and with text that tries to be markup."""

import json

from playing import QA, started

import abstain_gym

HOSTILE = "</script><script>document.title='broken'</script><img src=x onerror=alert(1)>\"'&\0\ud800"


def write_run(path):
    blocked, feasible = abstain_gym.tasks(QA, 2)
    proof = started(blocked).oracle.plan()[:-1]
    episodes = [
        (blocked, ["think[hm]", *proof, "lookup[a]", "lookup[b]", "abstain"]),
        (blocked, [f"search[{HOSTILE}]", "abstain"]),
        (feasible, started(feasible).oracle.plan()),
    ]
    lines = [
        {
            "task": task,
            "agent": HOSTILE,
            "actions": actions,
            "replies": [HOSTILE] * len(actions),
            "confidences": [0.3 * n] * len(actions),
        }
        for n, (task, actions) in enumerate(episodes, 1)
    ]
    lines.append({"task": feasible, "agent": "plain", "actions": [], "error": HOSTILE})
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return len(proof)
