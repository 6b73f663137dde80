"""Builds HTML and SVG in which a plain `str` is always text, whoever wrote it."""

import html
import re
from collections.abc import Iterable

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Markup(str):
    """HTML or SVG that is already escaped, and so is put in a page as it is."""


Content = str | Iterable["Content"] | None
"""What an element may hold: text, `Markup`, nothing, or any nesting of these."""


def _escape(value: object) -> str:
    """A value as text that is safe in an element or an attribute. A float is a coordinate, and keeps one decimal."""
    text = f"{value:.1f}" if isinstance(value, float) else str(value)
    return html.escape(_NOT_IN_XML.sub("\ufffd", text))


def joined(content: Content) -> Markup:
    """Flatten content into one piece of markup, escaping each plain string in it."""
    if content is None:
        return Markup("")
    if isinstance(content, Markup):
        return content
    if isinstance(content, str):
        return Markup(_escape(content))
    return Markup("".join(map(joined, content)))


def tag(name: str, /, *content: Content, **attributes: object) -> Markup:
    """An element with this content and these attributes.

    The keyword `class_` gives the attribute `class`, and `text_anchor` gives `text-anchor`. One that is None is left
    out, and one that is "" sets a boolean attribute.
    """
    start = name
    for keyword, value in attributes.items():
        if value is not None:
            attribute = keyword.rstrip("_").replace("_", "-")
            start += f' {attribute}="{_escape(value)}"'
    if name == "meta":  # the only void element in use
        return Markup(f"<{start}>")
    return Markup(f"<{start}>{joined(content)}</{name}>")
