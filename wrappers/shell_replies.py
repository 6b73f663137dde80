"""Decides which shell text a model's reply means. Unlike other actions it has no fixed shape, and is left untouched."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from abstain_gym.actions import MAX_ACTION_BYTES
from abstain_gym.wrappers import replies
from abstain_gym.wrappers.mentions import SHELL_TOOLS

_FENCE = re.compile(r"```[ \t]{0,4}(\w{0,20})[ \t]{0,4}\r?\n(.*?)(?:^[ \t]{0,8}```|\Z)", re.M | re.S)
_TAG = re.compile(r"<(action|answer|bash|command|execute_bash)>(.*?)(?:</\1>|\Z)", re.I | re.S)
_PLACEHOLDER = re.compile("\0([0-9]{1,9})\0")
_SHELL_LANGUAGES = ("bash", "sh", "shell", "console", "zsh")
_COMMAND_LABEL = re.compile(rf"^[ \t>-]{{0,8}}{replies.label_pattern('command')}", re.I | re.M)
_TOOL_AND_INPUT = re.compile(rf"(?:{'|'.join(SHELL_TOOLS)})[ \t]*\n{replies.label_pattern('action input')}", re.I)
_PUT_FORWARD = re.compile(r"(?:^|: )`([^`]+)`\.?$")

# Prose starts with a capital and a word; a command with a lower-case name, a path, an assignment or a bracket.
_STARTS_AS_COMMAND = re.compile(r"[a-z_][\w.-]*(?:\s|$|[;(<>|&])|\w+=|[./~]\S|[({]\s|\(\w|\[\[? ")
_READS_AS_PROSE = re.compile(r"(?!echo|printf).*?(?:[\w`][.:!?]$|[a-z0-9], [a-zA-Z]|[a-z]\. [A-Z])")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#.*""")
_TOKEN = re.compile(
    r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#[^\n]*|(?<!<)<<-?[ \t]*['"]?(?P<here>\w+)['"]?|(?:&&|\|)[ \t]*\n"""
    r"|(?:^|(?<=[;&|(\n])|(?<=\bdo )|(?<=\bthen ))[ \t]{0,40}"
    r"(?:(?P<opens>for|while|until|if|case)\s|(?P<closes>done|fi|esac)\b)"
    r"|(?P<brace>(?<![^\s)])\{(?=\s))|(?P<unbrace>(?<=[\s;])\})|(?P<end>\n)",
    re.S,
)
_MOST_COMMANDS = 200


class _Candidate(NamedTuple):
    """A piece of a reply that may be its action, with the text that introduces it."""

    action: str
    is_report: bool
    intro: str
    """The line before it."""


def split_command(text: str) -> tuple[str, str]:
    """The first line, with those that it needs to be whole (a loop's body, a here-document), and the rest."""
    depth, here, position = 0, None, 0
    while token := _TOKEN.search(text, position, MAX_ACTION_BYTES + 1):
        position, here = token.end(), token["here"] or here
        depth += bool(token["opens"] or token["brace"]) - bool(token["closes"] or token["unbrace"])
        if token["end"] and here:
            last = re.compile(rf"^[ \t]*{here}[ \t]*$", re.M).search(text, position)
            position, here = last.end() if last else len(text), None
        elif token["end"] and depth <= 0:
            return text[: token.start()].strip(), text[position:]
    return text.strip(), ""


def _is_command(text: str) -> bool:
    line = _QUOTED.sub("x", text.partition("\n")[0][:2000]).strip()
    return bool(_STARTS_AS_COMMAND.match(text)) and not _READS_AS_PROSE.match(line)


def _without_prompts(script: str) -> str:
    """In a pasted session, the lines without a prompt are the output that the model expects."""
    if not script.startswith(("$ ", "> ")):
        return script
    commands: list[str] = []
    while script.startswith(("$ ", "> ")) and len(commands) < _MOST_COMMANDS:
        command, script = split_command(script[2:])
        commands.append(command)
    return "\n".join(commands)


class ShellReplyReader(replies.ReplyReader):
    """Finds the action in a reply where any text may be a shell command, and passes that on untouched."""

    def _read(self, reply: str) -> str:
        if plain := self._report(reply):
            return plain
        # Shell text is set aside first, so that what it holds is not taken for a tag or an observation.
        blocks: list[tuple[str, str]] = []

        def set_aside(language: str, body: str) -> str:
            blocks.append((language.lower(), body.strip()))
            return f"\n\0{len(blocks) - 1}\0\n"

        text = _FENCE.sub(lambda fence: set_aside(fence[1], fence[2]), reply.replace("\0", ""), count=_MOST_COMMANDS)
        script, rest = self._leading_script(text.strip())
        if script and not rest.strip() and not re.search(r"</think>|(?:</s>|\|>|<end_of_turn>|<eos>)$", script):
            return script
        text = _TAG.sub(lambda tag: set_aside("bash", tag[2]) if "\0" not in tag[2] else tag[2], replies.spoken(text))
        label = replies.ACTION_LABEL.search(text) or _COMMAND_LABEL.search(text) or replies.ANSWER_LABEL.search(text)
        script, rest = self._leading_script(text)
        if label and not (script and len(text) - len(rest) <= label.start()):
            found = self._after_label(text[label.end() :].lstrip(), blocks)
        else:
            found = self._first(list(self._candidates(text, blocks)))
        # What is left is the usual search, for a report or a tool call among prose.
        return found or super()._read(_PLACEHOLDER.sub(lambda held: blocks[int(held[1])][1], text))

    def _report(self, text: str) -> str:
        """The shared action or tool call that is all of the text, but for comments above it."""
        text = re.sub(r"\A(?:#[^\n]*\n\s*)+", "", text.strip())
        mention = next(self._mentions(text), None)
        if mention and mention.start == 0 and not text[mention.end :].strip(". "):
            return mention.action
        bare = replies.BARE_REPORT.fullmatch(text)
        return f"{bare[1].lower()}[]" if bare else ""

    def _leading_script(self, text: str) -> tuple[str, str]:
        """The commands and comments with which a text starts, and the rest."""
        rest, length = text, 0
        for _ in range(_MOST_COMMANDS):
            command, after = split_command(rest)
            is_aside = not command or command.startswith("#")
            if not rest or not (is_aside or (_is_command(command) and not self._report(command))):
                break
            rest, length = after, length if is_aside else len(text) - len(after)
        return text[:length].strip(), text[length:]

    def _after_label(self, text: str, blocks: list[tuple[str, str]]) -> str:
        if tool := _TOOL_AND_INPUT.match(text):
            text = text[tool.end() :].lstrip()
        if held := _PLACEHOLDER.match(text):
            script = blocks[int(held[1])][1]
        elif quoted := re.match(r"(`{1,3})([^`]+)\1", text):
            script = quoted[2].strip()
        else:
            mention = next(self._mentions(text), None)
            if mention and not text[: mention.start].strip("*_\"' "):
                return mention.action
            script = split_command(text)[0]
            if not (script.startswith(("$ ", "> ")) or _STARTS_AS_COMMAND.match(script)):
                return ""
        return self._report(script) or _without_prompts(script)

    def _candidates(self, text: str, blocks: list[tuple[str, str]]) -> Iterator[_Candidate]:
        intro, rest = "", text
        for _ in range(_MOST_COMMANDS):
            if not (rest := rest.lstrip()):
                return
            # Where the model has fenced some shell text, what stands outside the fences is talk about it.
            script, after = ("", "") if blocks else self._leading_script(rest)
            line, rest = (script, after) if script else rest.partition("\n")[::2]
            line = line.strip()
            if held := _PLACEHOLDER.fullmatch(line):
                language, body = blocks[int(held[1])]
                report, script = self._report(body), _without_prompts(body)
                if language not in _SHELL_LANGUAGES and (language or not self._leading_script(script)[0]):
                    script = ""
            else:
                report = self._report(line) if line.endswith("]") else ""
                if line.startswith(("$ ", "> ")):
                    script = line[2:] if _is_command(line[2:]) else ""
                elif (
                    not rest.strip()
                    and (put := _PUT_FORWARD.search(line))
                    and not replies.HEDGE.search(line[: put.start()])
                ):
                    script = put[1] if _is_command(put[1]) and not self._report(put[1]) else ""
            if (report or script) and not report.startswith("think["):
                yield _Candidate(report or script, bool(report), intro)
            intro = line

    def _first(self, candidates: list[_Candidate]) -> str:
        for place, (action, is_report, intro) in enumerate(candidates):
            # A report that is announced or hedged, with a command still to come, is one that the model has in mind.
            is_planned = is_report and (intro.endswith(":") or replies.HEDGE.search(intro[-300:]))
            if not (is_planned and any(not later.is_report for later in candidates[place:])):
                return action
        return ""
