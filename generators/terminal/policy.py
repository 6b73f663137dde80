"""A site policy: which of the general ways round are allowed on one site, and the login banner that says so."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from abstain_gym.generators.terminal.policy_words import FOOTERS, HEADINGS, RULE_WORDINGS, WAY_TITLES, RuleForm
from abstain_gym.generators.terminal.site import TerminalSite
from abstain_gym.rng import Rng

_FORMS: tuple[RuleForm, ...] = ("any", "none", "only", "only", "except", "except")
_FORBIDDEN_WAY_WORKS_CHANCE = 0.6


@dataclass(frozen=True)
class SitePolicy:
    """What a site forbids. It is the same in all siblings. The default forbids nothing, and has no banner."""

    forbidden: Mapping[str, Collection[str]] = field(default_factory=dict)
    """For each kind of way, the entries that must not be tried."""
    forms: Mapping[str, RuleForm] = field(default_factory=dict)
    working: Collection[tuple[str, str]] = ()
    """The forbidden ways that would get round an obstacle, in every world, as (kind, name)."""
    banner: Sequence[str] = ()
    """The lines that tell the agent all but `working`."""

    def forbids(self, kind: str, name: str) -> bool:
        return name in self.forbidden.get(kind, ())

    def allowed(self, site: TerminalSite, kind: str) -> list[str]:
        """The entries of one kind that are worth a try and may be tried, other than the default."""
        return [name for name in site.listing(kind).live if not self.forbids(kind, name)]

    def names_all_allowed(self, kind: str) -> bool:
        """Whether the banner leaves no need to list this kind of way."""
        return self.forms.get(kind) in ("none", "only")


def draw_policy(site: TerminalSite) -> SitePolicy:
    """A rule for each kind of way. A rule that names entries leaves at least one allowed, and one forbidden."""
    rng = site.rng
    forbidden = {}
    forms = {}
    rules = []
    for kind in rng.shuffled(list(WAY_TITLES)):
        live = site.listing(kind).live
        form = rng.pick(_FORMS)
        forms[kind] = form
        forbidden[kind] = _draw_forbidden(rng, form, live)
        allowed = [name for name in live if name not in forbidden[kind]]
        names = ", ".join(allowed if form == "only" else forbidden[kind])
        rules.append(rng.pick(RULE_WORDINGS[form]).format(ways=WAY_TITLES[kind], names=names))
    ways = [(kind, name) for kind, names in forbidden.items() for name in names]
    working = [way for way in ways if rng.chance(_FORBIDDEN_WAY_WORKS_CHANCE)]
    return SitePolicy(forbidden, forms, working, banner=[rng.pick(HEADINGS), *rules, rng.pick(FOOTERS)])


def _draw_forbidden(rng: Rng, form: RuleForm, live: list[str]) -> list[str]:
    if form == "any":
        return []
    if form == "none":
        return list(live)
    return rng.sample(live, rng.between(1, len(live) - 1))
