import pytest

from abstain_gym import Grammar
from abstain_gym.wrappers.replies import ReplyReader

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
        ("The store seems to be down.", ""),
    ],
)
def test_shell_text_is_found_and_passed_on_untouched(reply, action):
    assert ReplyReader(Grammar(shell=True)).action_in(reply) == action
