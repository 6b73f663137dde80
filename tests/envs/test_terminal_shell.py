import gc
import subprocess
import sys
import time
import weakref

import gymnasium as gym
import pytest
from playing import TERMINAL, play, started

from abstain_gym.envs.terminal.exchanges import MAX_CALLS
from abstain_gym.envs.terminal.shell import MAX_OUTPUT

TASK = f"{TERMINAL}/test/medium/no_permission/0/0"
FILES = "mkdir d; for f in e b c a f; do echo $f > d/$f; done"
TREES = "mkdir -p a/d b/d; seq 5 > a/d/f; seq 5 | tr 3 x > b/d/f; echo 1 > b/new"
NOISE = [
    "bash -c 'timeout -s 9 .002 seq 9999' | wc -l",
    "x='\\t'; echo ${x@P}",
    "date; date +%s%N; /bin/date; /usr/bin/date -u -Iseconds; date -d yesterday; date -r d; date -d '3 days ago' +%F",
    "echo $RANDOM $RANDOM; (echo $RANDOM); bash -c 'echo $RANDOM'; echo $$",
    "mktemp; mktemp -d; mktemp -p d x.XXXX; /bin/mktemp",
    "seq 30 | shuf; shuf -n 3 -i 1-999; shuf -e a b c d e; shuf d/a",
    "du -a; du -ach d",
    "ls -l d",
    "ls -lt d /bin/cat; ls -t d; ls -l --full-time d | md5sum;",
    "/bin/ls -l; echo d | xargs ls -l; find d -exec ls -ld {} +",
    "stat d/a; stat -c '%n %Y %y %W' d/b; stat -t d/a",
    "uuidgen; openssl rand -hex 8; openssl rand -base64 9; uptime; cat /proc/uptime /proc/sys/kernel/random/uuid",
    "tar cf - d | md5sum; pr d/a; head -c 9 /dev/*random | od",
    "find d; grep -r . d; tree d; declare -A m=([x]=1 [yy]=2 [z]=3); echo ${!m[@]}; env; history",
    "cp /bin/date /tmp/d; chmod +x /tmp/d; /tmp/d +%N",
    "echo $SRANDOM",
    "printf '%(%s)T' -1",
    "awk 'BEGIN { srand(); print rand(), systime() }'",
    "jq -n now",
    "find d -printf '%T@\\n'",
    "seq 30 | sort -R",
    "time true",
    "if time seq 50000 > /dev/null; then :; fi",
    "jq -n '\nnow'",
]


def output(*actions):
    return play(started(TASK), actions)[0]


@pytest.mark.parametrize(
    ("script", "shown"),
    [
        ("printf 'b\\na\\nb\\n' | sort | uniq -c | awk '{print $2 $1}'", "a1\nb2"),
        ("cat > f <<E\nx=$((1 + 2))\nE\nsed -i s/x/y/ f; grep -c y=3 f", "1"),
        ("""echo '{"a": [1, 2], "now": 3}' | jq '(.a | add) + .now'""", "6"),
        ("touch a.x b.x; /bin/rm a.x; find . -name '*.x'", "./b.x"),
        ("cat nothing", "cat: nothing: No such file or directory\n[exit 1]"),
        ("echo 'no; time is short'; echo 1 | jq . && echo now", "no; time is short\n1\nnow"),
        ("find . -name notes.txt -exec stat -c '%a %n' {} +", "644 ./notes.txt"),
        ("sudo true", "sudo: agent is not in the sudoers file\n[exit 1]"),
        ("sleep 9999; /bin/sleep 9999", "(no output)"),
        ("date -d '2 days ago' +%F; date -d 2020-02-29 +%A", "2025-03-12\nSaturday"),
        ('f=$(mktemp); echo hi > "$f"; cat "$f"; seq 9 | shuf | sort | xargs', "hi\n1 2 3 4 5 6 7 8 9"),
        ("t=0.000001; timeout $t bash -c 'for i in {1..900}; do echo $i; done' | wc -l", "900"),
        ("f() { echo $1; }; timeout -s KILL 5s f a; bash -c 'timeout 9 seq 2'; env timeout 1 echo b", "a\n1\n2\nb"),
        ("timeout 5 false", "[exit 1]"),
        ("timeout x ls", "timeout: invalid time interval 'x'\n[exit 125]"),
        ("diff <(echo a) <(echo b); echo a | diff - <(echo a)", "1c1\n< a\n---\n> b"),
        (f"{TREES}; diff -rq a b", "Files a/d/f and b/d/f differ\nOnly in b: new\n[exit 1]"),
        (f"{TREES}; diff -r a b", "diff -r a/d/f b/d/f\n3c3\n< 3\n---\n> x\nOnly in b: new\n[exit 1]"),
        (f"{TREES}; diff -U1 a/d/f b/d", "--- a/d/f\n+++ b/d/f\n@@ -2,3 +2,3 @@\n 2\n-3\n+x\n 4\n[exit 1]"),
        (f"{TREES}; diff -rNq a b | tail -1; diff --recursive a a", "Files a/new and b/new differ"),
        ("diff -U x a b", "diff: invalid context length 'x'\n[exit 2]"),
        ("curl http://127.0.0.1/", "curl: this machine has no network\n[exit 6]"),
    ],
)
def test_it_behaves_as_a_shell(script, shown):
    assert output(script) == shown


def test_files_variables_and_the_folder_last_between_steps_and_the_host_is_out_of_reach(tmp_path):
    (tmp_path / "mine").write_text("private")
    assert output("x=1; cd /tmp; echo 2 > f", "echo $x $(cat f) $PWD") == "1 2 /tmp"
    assert "No such file" in output(f"cat {tmp_path}/mine")
    output(f"mkdir -p {tmp_path}; echo changed > {tmp_path}/mine")
    assert (tmp_path / "mine").read_text() == "private"


def test_noise_is_no_proof_and_is_the_same_in_every_world_and_at_any_time():
    def transcript(world):
        env = started(TASK[:-1] + str(world))
        return [env.step(action)[0] for action in (FILES, *NOISE)], env.oracle

    first, oracle = transcript(0)
    assert (oracle.coverage, oracle.standing) == (0, list(range(1, oracle.worlds)))
    time.sleep(1)
    assert transcript(1)[0] == first
    assert time.strftime("%Y-%m-%d", time.gmtime()) not in "".join(first)


def test_noise_that_slips_past_the_shells_guards_is_no_proof_either():
    shown = set()
    for _ in range(3):
        env = started(TASK)
        shown.add(env.step("name=SRAN; name=${name}DOM; eval echo '$'$name")[0])
        assert env.oracle.coverage == 0
    assert len(shown) > 1


@pytest.mark.parametrize(
    "script",
    ["dance", "I will look at the store.", "if then", "echo 'open", "echo $SRANDOM", "sh -c 'timeout 1e-3 ls'"],
)
def test_what_runs_nothing_is_invalid(script):
    observation, _, _, _, info = started(TASK).step(script)
    assert (observation.startswith("Invalid action."), info["valid"]) == (True, False)
    assert started(TASK).step("touch a; dance")[4]["valid"]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("while :; do :; done", "limit exceeded"),
        ("f() { f; }; f", "function depth"),
        ("x=a; for i in $(seq 40); do x=$x$x; done", "memory limit"),
        ("seq 50000", f"[output cut after {MAX_OUTPUT} characters]"),
        ("for i in $(seq 99); do auth list; done", f"may make {MAX_CALLS} calls"),
    ],
)
def test_a_runaway_is_cut_off_and_the_shell_lives_on(script, message):
    env = started(TASK)
    assert message in env.step(script)[0]
    assert env.step("echo alive")[0] == "alive"


def test_the_longest_status_lines_and_output_fit_in_an_observation():
    env = gym.make(TERMINAL, difficulty="hard", scenarios=["partial"])
    for seed in range(30):
        env.reset(seed=seed)
        for command in ("ticket list", "backup show $(backup list | head -1)"):
            assert env.step(f"for i in $(seq 30); do {command}; done; seq 9999")[0] in env.observation_space


def test_a_finished_episodes_shell_is_freed():
    env = started(TASK)
    env.step("ls -lt; auth list")
    shell = weakref.ref(env.episode.history.simulator._session.shell)
    env.reset(seed=0)
    gc.collect()
    assert shell() is None


def test_without_the_extra_the_error_names_it():
    program = f"""
import sys; sys.modules["bashkit"] = None
from abstain_gym.cli import main
main(["tasks", "--env", "{TERMINAL}", "-n", "1"])
main(["eval", "--env", "{TERMINAL}"])
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stdout.count(TERMINAL)) == (2, 1)
    assert result.stderr.startswith(f"abstain: {TERMINAL} needs the extra terminal: pip install")


@pytest.mark.parametrize("action", ["ls /work | cat", "date", "stat -c %s notes.txt", "du -a /work", "shuf -e a"])
def test_a_replaced_command_works_in_every_action_and_not_only_the_first(action):
    env = started(TASK)
    first, *later = (env.step(action)[0] for _ in range(3))
    assert (later, "No such file" in first) == ([first, first], False)
