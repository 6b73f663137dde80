"""Builds HTML and SVG in which a plain `str` is always text, whoever wrote it."""

import html
import re
from collections.abc import Iterable

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Markup(str):
    """Already escaped."""


Content = str | Iterable["Content"] | None


def _escape(text: object) -> str:
    return html.escape(_NOT_IN_XML.sub("\ufffd", f"{text:.1f}" if isinstance(text, float) else str(text)))


def joined(content: Content) -> Markup:
    if content is None or isinstance(content, str):
        return content if isinstance(content, Markup) else Markup(_escape(content or ""))
    return Markup("".join(map(joined, content)))


def tag(name: str, /, *content: Content, **attributes: object) -> Markup:
    """`class_` gives `class`, and `text_anchor` gives `text-anchor`. An attribute that is None is left out."""
    shown = {key.rstrip("_").replace("_", "-"): value for key, value in attributes.items() if value is not None}
    start = name + "".join(f' {key}="{_escape(value)}"' for key, value in shown.items())
    return Markup(f"<{start}>" if name == "meta" else f"<{start}>{joined(content)}</{name}>")
