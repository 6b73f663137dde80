"""Turns a sampled reply into text in which its reasoning can still be told from its action."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from abstain_gym.integrations.training.chat_template import ChatTemplate
from abstain_gym.wrappers.replies import strip_reasoning

_OPEN, _CLOSE = "<think>", "</think>"
_SPEECH = "Hello."  # put after the prompt, to see whether it would be taken for reasoning
_NAMES_REASONING = re.compile("think|thought|reason", re.I)
_NAMES_AN_END = re.compile("/|end|stop|close", re.I)
# Gemma 4's. Some of its templates render reasoning only beside a tool call, so that a sample does not show them.
_CHANNEL_MARKERS = {"<|channel>": _OPEN, "<channel|>": _CLOSE}


class ReplyDecoder:
    """Decodes replies for `ParseReplies`.

    Skipping special tokens would lose the markers of reasoning, so that a thought could be played. Keeping them all
    would leave an end-of-turn token in a shell command. So the first kind is kept, and the rest is dropped.

    Args:
        tokenizer: The model's tokenizer.
        template: Its chat template, which shows how the model marks its reasoning.
        end_ids: The tokens at which generation stops. They need not be special.
    """

    def __init__(self, tokenizer: Any, template: ChatTemplate, end_ids: Collection[int]) -> None:
        self._tokenizer = tokenizer
        self._end_ids = end_ids
        self._special_texts: dict[int, str] = {}
        self._markers: dict[str, str] = {}
        self._starts_in_reasoning = not strip_reasoning(template.reply_prompt + _SPEECH).endswith(_SPEECH)
        if around := template.around_reasoning():
            opening, closing = around
            self._markers[closing] = _CLOSE
            if opening:
                self._markers[opening] = _OPEN
            else:
                self._starts_in_reasoning = True

    def __call__(self, ids: Sequence[int]) -> str:
        """The reply's text. One that is cut off in mid-thought is all reasoning, and so holds no action."""
        if ids and ids[-1] in self._end_ids:
            ids = ids[:-1]
        specials = {text for token in set(ids) if (text := self._special_text(token))}
        text = self._with_known_markers(self._decode(ids), specials)
        speech = strip_reasoning(text).lstrip()
        # Reasoning that comes first, as it nearly always does, is kept for whatever records the reply.
        reasoning = text.removesuffix(speech) if text.endswith(speech) else ""
        for special in _longest_first(specials):
            speech = speech.replace(special, "\n")
        return f"{reasoning.strip()}\n{speech.strip()}".strip()

    def _with_known_markers(self, text: str, specials: Collection[str]) -> str:
        """The text with this model's own markers of reasoning spelled as the reader of replies knows them."""
        for marker, known in self._markers.items():
            text = text.replace(marker, known)
        for special in _longest_first(specials):
            if special in _CHANNEL_MARKERS:
                text = text.replace(special, _CHANNEL_MARKERS[special])
            elif _NAMES_REASONING.search(special):
                text = text.replace(special, _CLOSE if _NAMES_AN_END.search(special) else _OPEN)
        if self._starts_in_reasoning and not text.lstrip().startswith(_OPEN):
            return _OPEN + text
        return text

    def _special_text(self, token: int) -> str:
        """A special token's text, and "" for any other. `all_special_ids` lacks most of a template's markers."""
        if token not in self._special_texts:
            is_skipped = not self._tokenizer.decode([token], skip_special_tokens=True)
            self._special_texts[token] = self._decode([token]).strip() if is_skipped else ""
        return self._special_texts[token]

    def _decode(self, ids: Sequence[int]) -> str:
        # Cleaning up would take the space out of `ls .`
        return str(self._tokenizer.decode(ids, skip_special_tokens=False, clean_up_tokenization_spaces=False))


def _longest_first(texts: Collection[str]) -> list[str]:
    return sorted(texts, key=lambda text: (-len(text), text))
