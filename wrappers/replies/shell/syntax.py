"""Finds where a shell command ends, in a text whose literals are hidden."""

import re

from abstain_gym.wrappers.replies.shell.literals import DOCUMENT_START, HIDDEN_LINE_BREAK

_PROMPTS = ("$ ", "> ")
_TOKEN = re.compile(
    # What hides its content from the other tokens.
    r"""\\.|\$'(?:[^'\\]++|\\.)*+'|'[^']*+'|"(?:[^"\\]++|\\.)*+"|`[^`]*+`|(?<!\S)#[^\n]*+|\(\([^()\n]*+\)\)"""
    r"""|(?P<cut>['"`\\]|(?:&&|\|)\s*+\Z)"""
    rf"|{DOCUMENT_START}|(?P<document>{HIDDEN_LINE_BREAK})"
    r"|(?:&&|\|)[ \t\r]*+\n"
    r"|(?:(?<![^;&|(\n{])|(?<=\bdo )|(?<=\bthen )|(?<=\belse )|(?<=\) ))[ \t]{0,40}"
    r"(?:(?P<opens>for|while|until|if|case)\s|(?P<closes>done|fi|esac)\b)"
    r"|(?P<brace>(?<![^\s)])\{(?=\s))|(?P<unbrace>(?<=[\s;])\})"
    r"|(?P<parenthesis>\()|(?P<unparenthesis>\))|(?P<line_break>\n)",
    re.S,
)
_COMPOUND = re.compile(r"(?:for|while|until|if|case)\s")


def command_end(text: str, start: int = 0) -> int | None:
    """The end of the line that starts here, with those that it needs to be whole, such as a loop's body.

    None if the text ends first: inside a quote, a loop or a here-document, or after a pipe.
    """
    keyword = _COMPOUND.match(text, start)
    depth = 1 if keyword else 0
    parentheses = 0
    awaits_document = False
    for token in _TOKEN.finditer(text, keyword.end() if keyword else start):
        match token.lastgroup:
            case "cut":
                return None
            case "opens" | "brace":
                depth += 1
            case "closes" | "unbrace":
                depth -= 1
            case "parenthesis":
                parentheses += 1
            case "unparenthesis":
                parentheses = max(0, parentheses - 1)  # a pattern of `case` has only the closing one
            case "delimiter":
                awaits_document = True
            case "document":
                awaits_document = False
            case "line_break" if awaits_document:
                return None
            case "line_break" if depth <= 0 and not parentheses:
                return token.start()
    return None if depth > 0 or parentheses or awaits_document else len(text)


def without_prompts(script: str) -> str:
    """The commands of a pasted session. The lines without a prompt are the output that the model expects."""
    if not script.startswith(_PROMPTS):
        return script
    commands: list[str] = []
    position = 0
    while script.startswith(_PROMPTS, position):
        start = position + len("$ ")
        end = command_end(script, start) or len(script)
        commands.append(script[start:end].strip())
        position = end + 1
    return "\n".join(commands)
