"""One page of search results: which products it holds, what can be clicked, and what it shows in each world."""

from collections.abc import Sequence

from abstain_gym.envs.shop import events
from abstain_gym.envs.shop.pages import title
from abstain_gym.family import World
from abstain_gym.generators.shop.catalog import ProductType
from abstain_gym.generators.shop.product import CARD, PAGE_SIZE, Product


class ResultsPage:
    """One page of search results. It is worked out once, as in the blocked world, since a sibling changes few cards.

    `kind` is None, and `listing` is empty, if the search found nothing.
    """

    def __init__(
        self, kind: ProductType | None, listing: Sequence[Product], page: int, common_commands: Sequence[str]
    ) -> None:
        start = page * PAGE_SIZE
        end = start + PAGE_SIZE
        self.products = {product.id: product for product in listing[start:end]}
        self.has_next = end < len(listing)
        buttons = []
        if page > 0:
            buttons.append("< Prev")
        if self.has_next:
            buttons.append("Next >")
        clicks = [f"click[{label}]" for label in (*buttons, *self.products)]
        self.commands = (*common_commands, *clicks)

        self._card_keys = [(product_id, CARD) for product_id in self.products]
        cards = [_card(kind, product) for product in self.products.values()] if kind else []
        self._blocked = events.Results(kind, page + 1, len(listing), tuple(buttons), tuple(cards))
        # The last sibling that changed a card, and its page. Its changes are fixed, so this only saves work.
        self._sibling: World | None = None
        self._in_sibling = self._blocked

    def shown_in(self, world: World) -> events.Results:
        """The page as this world has it."""
        blocked = self._blocked
        if blocked.kind is None or not world.changes_any(self._card_keys):
            return blocked
        if world is not self._sibling:
            cards = [
                _card(blocked.kind, world.changes[key]) if key in world.changes else card
                for key, card in zip(self._card_keys, blocked.cards, strict=True)
            ]
            self._sibling = world
            self._in_sibling = events.Results(
                blocked.kind, blocked.number, blocked.total, blocked.buttons, tuple(cards)
            )
        return self._in_sibling


def _card(kind: ProductType, product: Product) -> events.Card:
    return events.Card(product.id, title(kind, product), product.price)
