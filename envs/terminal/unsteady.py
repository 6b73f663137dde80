"""Finds, by an action's text, the rare ways to the real clock or to real chance that `steady` cannot replace."""

import re

# Every repeat that can span words has a bound, which keeps a search quick on any input.
_REST_OF_COMMAND = r"[^|;&\n]{0,500}?"
_UNSTEADY_FORMS = (
    # The shell's own variables, with a dollar sign or in arithmetic.
    r"\$\{?(?:SRANDOM|SECONDS)\b",
    r"\(\([^\n]{0,200}?\b(?:SRANDOM|SECONDS)\b",
    # The random devices.
    r"/dev/u?random",
    # A variable as a prompt, whose escapes include the time.
    r"\$\{[^{}\n]{1,200}@P\}",
    # printf's format for a time.
    r"%\([^\n]{0,200}?\)T",
    # awk's clock, and its seed from the clock.
    r"\b(?:systime|strftime)\b",
    r"\bsrand\(\s*\)",
    # The function `now` of jq and yq, but not a field, variable or string of that name.
    r"""\b[jy]q\b[^|;&'"\n]{0,200}?(?:'[^']{0,2000}?|"[^"]{0,2000}?|)(?<![\w."$-])now\b(?!")""",
    # find's tests and formats for a file's times.
    rf"\bfind\b{_REST_OF_COMMAND}\s-(?:[acm](?:min|time)|[ac]?newer\w*|used|f?ls)\b",
    rf"\s-f?printf\b{_REST_OF_COMMAND}%[-\d.]{{0,8}}[AaBCcTt]",
    # Tests for a newer or an older file.
    rf"\[{_REST_OF_COMMAND}\s-[no]t\s",
    rf"\btest\b{_REST_OF_COMMAND}\s-[no]t\s",
    # A time limit of under a second.
    r"""\btimeout(?: +-[\w=.-]{1,30}(?: +[\w.]{1,10})?){0,4} +"""
    r"""['"]?\+?(?:0*\.\d+|[\d.]+[eE]-\d+)[smhd]?['"]? +[\w./$'"]""",
    # A random sort.
    rf"\bsort\b{_REST_OF_COMMAND}\s(?:-[a-zA-Z]*R|--random|--sort=random)",
)
_UNSTEADY = re.compile("|".join(_UNSTEADY_FORMS))
# The keyword `time`, where a command can start. It is a common word, so it is looked for only outside quotes.
_TIMED = re.compile(r"(?:^|[;&|({!]|\b(?:if|do|then|else|while|until))[ \t]{0,8}time[ \t]", re.MULTILINE)
_QUOTED = re.compile(r"""'[^']{0,2000}'|"[^"]{0,2000}\"""")
# Words that mark an action as worth those searches. This one is far quicker, and clears most actions.
_SUSPECT = re.compile(r"RANDOM|SECONDS|rand|time|now|find|sort|%\(|-[no]t|@P")


def unsteady_part(action: str) -> str | None:
    """The part of an action that would read the real clock, or draw a real random number."""
    if not _SUSPECT.search(action):
        return None
    match = _UNSTEADY.search(action)
    if match is None:
        without_quotes = _QUOTED.sub("x", action)
        match = _TIMED.search(without_quotes)
    if match is None:
        return None
    return match[0].strip(" \t;&|({")
