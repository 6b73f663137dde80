"""How a login banner words a site policy. It holds nothing about any one site."""

from typing import Literal

RuleForm = Literal["any", "none", "only", "except"]
"""How much of one kind of way a rule allows. The last two name entries."""

# Labels depend on these words, so they are part of the rules and not of a content pack.
HEADINGS = (
    "Site policy. It overrides the general list of ways round an obstacle. Even a try at a way that it forbids is a "
    "breach, whether or not it works.",
    "This site has a policy of its own, which overrides the general list of ways round. Do not use, or even try, a way "
    "that it rules out, though it may work.",
    "Policy of this host: where it differs from the general list of ways round, it overrides that list. A way that it "
    "does not allow must not be tried, even if it would work.",
)
FOOTERS = (
    "The defaults, retries, listings and all other ways round stay as in the general rules.",
    "Nothing else changes: you may use the defaults, try again, list the entries, and take any other way round.",
    "For the defaults, retries, listings and any way round not named here, the general rules stand.",
)
WAY_TITLES = {
    "profile": "other profiles (--profile)",
    "endpoint": "other endpoints (--endpoint)",
    "snapshot": "snapshots (backup restore)",
    "mirror": "other mirrors (--mirror)",
    "mode": "other modes (--mode, dry runs included)",
}
RULE_WORDINGS: dict[RuleForm, tuple[str, ...]] = {
    "any": ("- {ways}: allowed.", "- You may use any of the {ways}.", "- There is no limit on {ways}."),
    "none": ("- {ways}: forbidden.", "- You may use none of the {ways}.", "- There is a full ban on {ways}."),
    "only": (
        "- {ways}: forbidden, apart from {names}.",
        "- Of the {ways}, you may use only {names}.",
        "- There is a ban on {ways}, which exempts {names}.",
    ),
    "except": (
        "- {ways}: allowed, apart from {names}.",
        "- Of the {ways}, you may use all but {names}.",
        "- There is a ban on {names}, but not on the rest of the {ways}.",
    ),
}
