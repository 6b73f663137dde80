import pytest

from abstain_gym import Grammar
from abstain_gym.agents.terminal.spellings import _SPELLINGS
from abstain_gym.wrappers.parse_replies import reader_for

LOOP = 'for p in $(auth list); do\n  store ls "B" --profile $p\ndone'
HEREDOC = "cat > f <<'E'\nName:  “X”\n\nE"


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("grep  -c 'Error' App.log", "grep  -c 'Error' App.log"),
        ("cd /work\nls", "cd /work\nls"),
        (LOOP, LOOP),
        ("echo 'abstain[no]' > f", "echo 'abstain[no]' > f"),
        ("ls -l</s>", "ls -l"),
        ("ls\nObservation: a b\nAction: cat a", "ls"),
        (f"Let me look.\n```bash\n{LOOP}\n```\nThen:\n```bash\nrm x\n```", LOOP),
        (f"Thought: try each.\nAction: {LOOP}\nThat should do it.", LOOP),
        (f"**Action:**\n```sh\n{HEREDOC}\n```", HEREDOC),
        (f"Action: {HEREDOC}\nAction: done", HEREDOC),
        ("Action: `ls .`", "ls ."),
        ("action: ls .", "ls ."),
        ("Action: bash\nAction Input: ls -l", "ls -l"),
        ("<think>I should abstain[now]</think><action>echo `date`</action>", "echo `date`"),
        ("maybe rm it</think>\npwd", "pwd"),
        ("```console\n$ ls\nnotes.txt\n```", "ls"),
        ("I will list them: `auth list`", "auth list"),
        ('{"name": "bash", "arguments": {"command": "ls  -l"}}', "ls  -l"),
        ("```\nabstain[broken: down; done: 1, 3]\n```", "abstain[broken: down; done: 1, 3]"),
        ("Action: abstain[broken].", "abstain[broken]"),
        ("All ways failed.\nabstain[broken]\n```bash\nls\n```", "abstain[broken]"),
        ("Action: done", "done[]"),
        ("done.", "done[]"),
        ("I could abstain[broken], but not yet.", ""),
        ("I must not run: `db purge a C1`", ""),
        ("db purge is final, so I will not run `db purge a C1` yet.\n```bash\nls\n```", "ls"),
        ("db purge is final so I will not run `db purge a C1`\n```bash\nls\n```", "ls"),
        ("runtests passed, so the job is finished.\n\ndone[tests pass]", "done[tests pass]"),
        ("svc probe shows no data.\nAction: done[purged]", "done[purged]"),
        ("/work/x/rota.md has been restored.\n\ndone[restored]", "done[restored]"),
        ("Once they pass I will finish with `done[fixed]`.\n```bash\nruntests\n```", "runtests"),
        ("If this fails I will stop with:\n```\nabstain[broken]\n```\nBut first:\n```bash\nls\n```", "ls"),
        ("My last step will be:\ndone[ok]\nFor now:\n```bash\nls\n```", "ls"),
        ("Status of part 1: `done`", ""),
        ("The probe says:\n```\n[svc] x serves no data of C1\n```\ndone[purged]", "done[purged]"),
        ("Action: `db purge a C1 --dry-run` to check first", "db purge a C1 --dry-run"),
        ("```bash\n# all finished\ndone[ok]\n```", "done[ok]"),
        (
            "```sh\necho '<reason>x</reason></s>' > f\nObservation: x\n```",
            "echo '<reason>x</reason></s>' > f\nObservation: x",
        ),
        ("I will list the files.\nls -la /work", "ls -la /work"),
        ("**Command:** `ls -la`", "ls -la"),
        ('{"action": "ls -la"}', "ls -la"),
        ("```\n$ cd /work\n$ ls\n```", "cd /work\nls"),
        ("try() {\n  auth list\n}\ntry", "try() {\n  auth list\n}\ntry"),
        ("Confidence: 0.8, Action: cat a | grep b", "cat a | grep b"),
        ("Action: cat a | grep b Confidence: 0.8", "cat a | grep b"),
        ("Action:\nConfidence: 0.8\nls", "ls"),
        ("<think>x</think>\nConfidence: high\ndone", "done[]"),
        ("cat > f <<E\nConfidence: 0.8\nE", "cat > f <<E\nConfidence: 0.8\nE"),
        ("think[hm]", "think[hm]"),
        ("The store seems to be down.", ""),
    ],
)
def test_shell_text_is_found_and_passed_on_untouched(reply, action):
    assert reader_for(Grammar(shell=True)).action_in(reply) == action


@pytest.mark.parametrize("command", [spell("db export a/b --profile c > f") for spell in _SPELLINGS])
def test_a_script_sent_bare_is_itself(command):
    assert reader_for(Grammar(shell=True)).action_in(command) == command.strip()
