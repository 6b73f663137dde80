"""The Jinja environment of the HTML report and of the leaderboard, in which every value is escaped.

A page extends `base.html`, and takes macros from `parts.html` and `episodes.html`. Render it with
`environment(YOUR_PACKAGE).get_template(name).render(...)`. A package's own `templates/site.css`, if it has one, is
added to the style sheet.
"""

import base64
import hashlib
import re
from functools import cache
from urllib.parse import urlencode

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from abstain_gym.evaluation.measuring import terms
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.report import markup
from abstain_gym.evaluation.report.palette import LOOKS

_OWN_PACKAGE = "abstain_gym.evaluation.report"


def _finalize(value: object) -> object:
    """Jinja escapes markup, but lets through characters that no page may hold."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return markup.legal(value)
    return value


def _hash_source(inline: str) -> str:
    """The expression by which a Content-Security-Policy allows exactly this style or script."""
    digest = hashlib.sha256(inline.encode()).digest()
    return f"sha256-{base64.b64encode(digest).decode()}"


def _svg_address(svg: str) -> str:
    """An address that holds the figure itself. As an image, a figure can run nothing and restyle nothing."""
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def _link_within(**state: str | None) -> str:
    """A link to a state of the same page, which report.js reads."""
    return "#" + urlencode({name: value for name, value in state.items() if value})


def _slug(name: str) -> str:
    return re.sub("[^a-z0-9]+", "-", name.lower())


@cache
def environment(*packages: str) -> Environment:
    """The environment for the report's templates, and for those in the folder `templates` of these packages."""
    loader = ChoiceLoader([PackageLoader(package) for package in (*packages, _OWN_PACKAGE)])
    jinja = Environment(
        loader=loader,
        autoescape=lambda name: not str(name).endswith((".css", ".js")),
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.filters.update(
        clipped=markup.clipped,
        folded=markup.folded,
        hash_source=_hash_source,
        short_name=terms.short_name,
        slug=_slug,
        svg_address=_svg_address,
        thousands="{:,}".format,
    )
    jinja.globals.update(
        ALL=ALL,
        ENVIRONMENTS=terms.ENVIRONMENTS,
        GOOD_RESULTS=terms.GOOD_RESULTS,
        LOOKS=LOOKS,
        RESULTS=terms.RESULTS,
        TERMS=terms.TERMS,
        link_within=_link_within,
    )
    jinja.globals["STYLE"] = Markup(jinja.get_template("report.css").render())
    jinja.globals["SCRIPT"] = Markup(jinja.get_template("report.js").render())
    return jinja
