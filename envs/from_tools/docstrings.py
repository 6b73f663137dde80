"""Reads what a tool and its parameters are for from its docstring, in Google's style or Sphinx's."""

import re
import textwrap
from typing import NamedTuple

_SECTION = re.compile(r"^(?:(?:Args|Arguments|Parameters|Returns|Raises|Examples?):[ \t]*$|:\w+.*:)", re.M)
_GOOGLE_SECTION = re.compile(r"^(?:Args|Arguments|Parameters):[ \t]*\n((?:[ \t]+.*\n?|\n)*)", re.M)
_TEXT = r"(.*(?:\n[ \t]+.*)*)"  # with its indented further lines
_GOOGLE_ENTRY = re.compile(rf"^(\w+)(?: \(.*?\))?:{_TEXT}", re.M)
_SPHINX_ENTRY = re.compile(rf"^:param (?:[^:\n]* )?(\w+):{_TEXT}", re.M)


class Docstring(NamedTuple):
    """A tool's description, and by name those of its parameters. Each is one line."""

    about: str
    parameters: dict[str, str]


def read_docstring(text: str) -> Docstring:
    """Split a docstring that `inspect.getdoc` has cleaned. Sections other than the parameters' are dropped."""
    about = _SECTION.split(text, maxsplit=1)[0]
    entries = _SPHINX_ENTRY.findall(text)
    if section := _GOOGLE_SECTION.search(text):
        entries += _GOOGLE_ENTRY.findall(textwrap.dedent(section[1]))
    return Docstring(_one_line(about), {name: _one_line(words) for name, words in entries})


def _one_line(text: str) -> str:
    return " ".join(text.split())
