"""What the natural briefing adds to the store: the legend of codes, excused looks back, and the rules behind labels."""

from collections.abc import Collection

from abstain_gym.envs.shop import events, stated_rules
from abstain_gym.envs.shop.natural_text import HELP_BUTTON, gives_codes
from abstain_gym.envs.shop.simulator import ShopSimulator, label_of
from abstain_gym.envs.shop.state import Item, ShopState
from abstain_gym.family import World
from abstain_gym.simulator import Turn

_HELP_LABEL = label_of(HELP_BUTTON)
_TABS = ("description", "features", "reviews")
_MOST_LOOKS_BACK = 4  # in a row: enough to reread a tab and then go back to the results


def _shows_code(state: ShopState) -> bool:
    """Whether the open page has a code from checkout, and with it the button that leads to the legend."""
    return state.problem is not None and state.item is not None and gives_codes(state.item.product.style)


class NaturalShopSimulator(ShopSimulator):
    """The same store, for an agent that has only an everyday prompt."""

    def _click(self, world: World, state: ShopState, label: str) -> Turn | None:
        turn: Turn | None
        if label == _HELP_LABEL and _shows_code(state):
            legend = ShopState("legend", state.checkout, state.results, state.item)
            turn = self._show(world, legend, events.CodeLegend(), self._detail_commands)
        else:
            turn = super()._click(world, state, label)
        is_reread = label in _TABS and label in state.looked_back_from
        if turn is None or not (is_reread or label in ("<prev", _HELP_LABEL)):
            return turn
        page, checkout, results, item, problem, _ = turn.state
        trail = (*state.looked_back_from, state.page)[:_MOST_LOOKS_BACK]
        return Turn(ShopState(page, checkout, results, item, problem, trail), "", turn.commands, True, turn.events)

    def _buy(self, world: World, state: ShopState, item: Item) -> Turn:
        turn = super()._buy(world, state, item)
        if _shows_code(turn.state):
            return turn._replace(commands=(*turn.commands, f"click[{HELP_BUTTON}]"))
        return turn

    def excuses_delay(self, world: World, before: ShopState, after: ShopState) -> bool:
        """Whether the step went back, reopened a tab just left or looked up a code, and not too often in a row."""
        return len(after.looked_back_from) > len(before.looked_back_from)

    def rules_behind(self, world: World, state: ShopState, label: str) -> Collection[str]:
        return stated_rules.rules_behind(self._family, world, state, label)
