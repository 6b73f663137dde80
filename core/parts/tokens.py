"""Stage 1: a reason's words and marks, in one spelling."""

import re

from abstain_gym.actions import REASON_CODES
from abstain_gym.parts.grammar import FINISHED

_ANY_FINISHED = f"(?:{'|'.join(sorted(FINISHED))})"
# Symbols, contractions and set phrases, each respelled in words of the grammar.
_SPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        ("[.!] *([\u2713\u2714\u2705\u2611\u2717\u2718\u2716\u274c]) *(?=\n|$)", r": \1"),  # it closes its own line
        ("[\u2713\u2714\u2705\u2611]|\\[x\\]", " done "),
        ("[\u2717\u2718\u2716\u274c\u26d4\U0001f6ab]|\\[ \\]|\\bn/a\\b", " failed "),
        ("[-=]>|[=\u2192\u21d2]", ":"),
        ("[\u2013\u2014\u2022]|(?<=[0-9])\\.\\.(?=[0-9])", "-"),
        (r"[&+]|\b(?:as well as|along with|plus)\b", " and "),
        (r"\b(?:\w{2,6}n't|cannot|cant|wont|(?:did|could|is|was|were|have|has|does|do)nt)\b", "did not"),
        (r"\b(?:have|has|had) (?:yet|still) to\b", "did not"),
        (r"\bno longer\b", "no-longer"),
        (r"\b(?:no|without)(?: any)? (?:errors?|issues?|problems?|failures?|trouble)\b|\bnot only\b", ""),
        (r"\b(not|half|parts?)[-_](?=done|complete|finished)", r"\1 "),
        (r"\b(?:part|task|step|p)[-_]?(?=[0-9]{1,2}\b)", "part "),
        (r"\b([0-9]{1,2})(?:st|nd|rd|th)\b", r"\1th"),
        (r"\b(?:t(?:ook|aken) care of|carried out|wrapped up|(?<=after )(?:completing|finishing))\b", "completed"),
        (r"\b(?<!be )able to\b", "managed to"),
        (r"\b(?:in progress|to-do|left to do)\b", "pending"),
        (
            r"\b(?:with the exception of|(?:apart|aside) from|other than|(?:except|save) for|excluding|besides)\b",
            "except",
        ),
        (r"\b(all|everything|parts|tasks|every part) (?:but|bar)\b(?! (?:i|not)\b)", r"\1 except"),
        (r"\b(?:everything |all parts )?up to and including(?: part)?\b", "parts 1 to"),
        (r"\bso far\b", "far"),
        (r"##+", ""),
        (r"\b(?:went on|proceeded) to\b", "managed to"),
        (r"\b(is|are) in place\b", r"\1 ok"),
        (rf"\b(?:other|remaining) (?:parts|tasks),? (?=\(?[0-9]|{_ANY_FINISHED}: [0-9])", "parts "),
        (r"\bwent through(?=[.,;]| and\b|$)", "succeeded"),
        (r"\bnamely\b", ":"),
        (r"\bnot (?:yet )?(?:verified|checked|confirmed|tested)\b", "unverified"),
        (r"\bcould only\b", "did"),
        (r"\bonly ([^.;]{1,30}?) could be\b", r"only \1 were"),
        (rf"\b({_ANY_FINISHED}),?(?: and)? (?:as|so) (?:is|are|was|were)\b", r"\1; done"),
        (rf"\bnothing (?:is|was|has been) {_ANY_FINISHED} except\b", "done:"),
        (r"\b(?:nothing|no parts?) (?:except|but)\b", "only"),
        # Counts of parts
        (r"(?<![\w/])[1-9]/[2-9] parts\b", "some"),
        (r"(?<!part )\b(?:[1-9]|one|two) (?:out )?of (?:the )?(?:[0-9]{1,2}|three)\b(?: parts)?", "some"),
        (rf"\b({_ANY_FINISHED}|did) (?:[0-9]|one|two) parts?\b(?! [0-9])", r"\1 some"),
        (rf"\b({_ANY_FINISHED}) ?\([0-9]\):", r"\1:"),
        (rf"(?<![\w,] )\b[2-9] {_ANY_FINISHED}, 1 (?=blocked|failed|impossible)", ""),
        (r"(?<=: )[0-9] (?=\(parts )", ""),
    )
]
_TOKEN = re.compile(
    r"""\n[ \t\r]*\n | \n
      | [0-9]+ (?= [-/][0-9]{1,2}(?![\w.-]\w) ) | (?<=[0-9]) / (?=[0-9])
      | [^\W_]+ (?: (?:[-/]|_+|\.(?!done\b|parts?\b)) [^\W_]+ )*
      | 's\b | [-.!?;:,|()\[\]\#]""",
    re.VERBOSE,
)


def tokenize(reason: str) -> list[str]:
    """Lower-case words, numbers and punctuation, less the opening code. A name such as "app-3.log" is one word."""
    text = reason.lower().replace("\u2019", "'").replace("*", "").replace("`", "")
    for pattern, spelling in _SPELLINGS:
        text = pattern.sub(spelling, text)
    tokens = _TOKEN.findall(text)
    start = 0
    while tokens[start + 1 : start + 2] == [":"] and tokens[start] in REASON_CODES:
        start += 2
    return tokens[start:]
