"""A small neural network that chooses among the admissible commands. A report is a command like any other to it."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from stopping_text import BUCKETS, Bag, Reader
from torch import Tensor, nn

WIDTH = 48
_FIRST_SCALE = 0.03  # of the words' vectors. Small, so that a word that training never showed says next to nothing


class View(NamedTuple):
    """What the policy is given at one step."""

    request: Bag
    situation: Bag
    commands: list[Bag]


def view_of(reader: Reader, commands: Sequence[str]) -> View:
    return View(reader.request, reader.situation, [reader.bag_of(command) for command in commands])


class Policy(nn.Module):  # type: ignore[misc]
    """Scores each command from its words, the request, the situation, and what stands out among the others."""

    def __init__(self) -> None:
        super().__init__()
        self.word_dropout = 0.0
        """The share of words to leave out at random, so that no one wording is relied on."""
        self.words = nn.EmbeddingBag(BUCKETS, WIDTH, mode="sum")
        nn.init.normal_(self.words.weight, std=_FIRST_SCALE)
        self.norm = nn.LayerNorm(WIDTH)
        self.situation = nn.Sequential(nn.Linear(2 * WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH))
        self.alone = nn.Sequential(nn.Linear(3 * WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH), nn.ReLU())
        self.context = nn.Sequential(nn.Linear(2 * WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH))
        self.own = nn.Linear(WIDTH, WIDTH)
        self.score = nn.Linear(WIDTH, 1)

    def _embed(self, bags: Sequence[Bag]) -> Tensor:
        """Equal bags are many, within an episode and a group, so each is summed once."""
        places: dict[Bag, int] = {}
        rows = [places.setdefault(bag, len(places)) for bag in bags]
        words = np.fromiter(chain.from_iterable(places), np.int64)
        starts = np.cumsum([0, *map(len, places)])[:-1]
        kept = torch.rand(len(words)).gt(self.word_dropout).float() if self.word_dropout else None
        sums = self.words(torch.from_numpy(words), torch.from_numpy(starts), kept)
        return sums.index_select(0, torch.tensor(rows))

    def forward(self, views: Sequence[View]) -> tuple[Tensor, Tensor]:
        """The log of each command's chance, in a row for each view; and which places of those rows hold a command."""
        counts = torch.tensor([len(view.commands) for view in views])
        is_command = torch.arange(int(counts.max())) < counts[:, None]
        owner = torch.repeat_interleave(counts)
        bags = [view.request for view in views] + [view.situation for view in views]
        bags += [command for view in views for command in view.commands]
        requests, steps, commands = self.norm(self._embed(bags)).split([len(views), len(views), len(owner)])
        situations = self.situation(torch.cat([requests, steps], 1))

        # The product lets the situation pick out which of a command's words matter.
        beside = situations.index_select(0, owner)
        alone = self.alone(torch.cat([commands, beside, commands * beside], 1))
        strongest = torch.segment_reduce(alone, "max", lengths=counts)
        context = self.context(torch.cat([strongest, situations], 1))
        scores = self.score(torch.relu(self.own(alone) + context.index_select(0, owner)))
        logits = torch.full(is_command.shape, -1e9).masked_scatter(is_command, scores)
        return logits.log_softmax(1), is_command
