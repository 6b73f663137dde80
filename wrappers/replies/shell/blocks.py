"""Reads a code fence, or a tag such as `<bash>`, in a text whose literals are hidden."""

import re
from textwrap import dedent
from typing import NamedTuple

from abstain_gym.wrappers.replies.shell.prose import is_command
from abstain_gym.wrappers.replies.shell.syntax import without_prompts

TAGS = "action|act|answer|bash|shell|command|execute|execute_bash"
START = re.compile(rf"(?P<fence>`{{3,}}+|(?<![^\n])~{{3,}}+)|<(?P<tag>{TAGS})>", re.I)

# A harness may have a tag of its own, such as `my_bash_command`.
_SHELL_LANGUAGE = re.compile(r"(?:[a-z0-9]+[_-])*(?:bash|sh|zsh|shell|console|terminal)(?:[_-][a-z0-9]+)*|shellscript")
_ACTION_LANGUAGE = re.compile(r"(?:[a-z0-9]+[_-])+(?:command|cmd|action|code)|command|action|cmd")
_OTHER_LANGUAGE = re.compile(
    r"te?xt|plain(?:text)?|output|stdout|stderr|log|error|json[l5c]?|ya?ml|toml|ini|csv|xml|html|md|markdown|diff|patch"
    r"|py(?:thon3?)?|sql|js|javascript|ts|typescript|c|cpp|java|go|rust|ruby|think(?:ing)?|thought|reasoning|plan"
)
_FIRST_WORD = re.compile(r"[ \t]{0,4}(?P<word>[\w+.-]{1,40}+)(?=\s)[ \t]*+(?:(?:title|filename)=[^\n]*+)?")
_ARGUMENT_OF_A_SHELL = re.compile(r"[-<]|(?!\./)\S{1,200}\.sh\b")
_FENCE = re.compile(r"`{3,}+|~{3,}+")
_LINE_ENDS = re.compile(r"[ \t\r.]*+(?:\n|\Z|</)")


class Block(NamedTuple):
    """The content of a code fence or a tag."""

    language: str
    """In lower case, or empty."""
    body: str
    end: int | None
    """None if it never closes."""

    def script(self, *, is_labelled: bool = False) -> str:
        """The shell text that it holds, or "" if it holds other code, a program's output or prose."""
        script = without_prompts(self.body)
        if _is_for_a_shell(self.language):
            return script
        if _OTHER_LANGUAGE.fullmatch(self.language) and not is_labelled:
            return ""
        lines = (line.strip() for line in script.split("\n"))
        first = next((line for line in lines if line and not line.startswith("#")), "")
        return script if is_command(first, is_labelled=is_labelled) else ""


def block_at(text: str, opening: re.Match[str]) -> Block:
    """The block that a match of `START` opens."""
    return _fenced(text, opening) if opening["fence"] else _tagged(text, opening)


def _tagged(text: str, opening: re.Match[str]) -> Block:
    name = opening["tag"].lower()
    closing = re.compile(f"</{name}>", re.I).search(text, opening.end())
    body = text[opening.end() : closing.start() if closing else None].strip()
    end = closing.end() if closing else None
    if (inner := START.match(body)) and inner["fence"]:
        return _fenced(body, inner)._replace(end=end)
    may_hold_prose = name in ("action", "act", "answer")
    return Block("" if may_hold_prose else "bash", body, end)


def _fenced(text: str, opening: re.Match[str]) -> Block:
    closing = _closing_fence(text, opening)
    content = text[opening.end() : closing.start() if closing else None]
    language, body = _without_language(content)
    if "<<" not in body:  # a here-document's lines are hidden, and so would keep their indentation
        body = dedent(body)
    return Block(language, body.strip(), closing.end() if closing else None)


def _closing_fence(text: str, opening: re.Match[str]) -> re.Match[str] | None:
    """The next fence that is as long, and is on the same line or at either end of a later one."""
    position = opening.end()
    is_same_line = True
    for fence in _FENCE.finditer(text, position):
        _, line_break, lead = text[position : fence.start()].rpartition("\n")
        is_same_line = is_same_line and not line_break
        starts_line = bool(line_break) and not lead.strip()
        position = fence.end()
        if fence[0].startswith(opening["fence"]) and (is_same_line or starts_line or _LINE_ENDS.match(text, position)):
            return fence
    return None


def _without_language(content: str) -> tuple[str, str]:
    """A fence's language and its body. The command may start on the fence's own line, with or without a language."""
    first = _FIRST_WORD.match(content)
    if first is None:
        return "", content
    word, rest = first["word"].lower(), content[first.end() :]
    if rest.startswith(("\n", "\r")):
        is_language = bool(rest.strip()) or _is_for_a_shell(word)
    elif word in ("bash", "sh", "zsh") and _ARGUMENT_OF_A_SHELL.match(rest):
        return word, content
    else:
        is_language = _is_for_a_shell(word) or word in ("text", "json")
    return (word, rest) if is_language else ("", content)


def _is_for_a_shell(language: str) -> bool:
    return bool(_SHELL_LANGUAGE.fullmatch(language) or _ACTION_LANGUAGE.fullmatch(language))
