"""Puts events into words for the full briefing: ALFWorld's and TextWorld's own replies, and the content's sentences."""

import re
import sys
from collections.abc import Hashable
from functools import lru_cache
from zlib import crc32

from abstain_gym.envs.household import events
from abstain_gym.generators.content import listed, with_article
from abstain_gym.generators.household.chores import ChoreRoom
from abstain_gym.generators.household.house import House, Ingredient
from abstain_gym.generators.household.layout import HouseFamily, Place
from abstain_gym.generators.household.vocabulary import COOKERS, LAMPS, OPPOSITE, Obstacle, UserAnswer, kind_of


def _method_name(kind: type[events.Event]) -> str:
    """The "_saw_room" for `SawRoom`. It is interned, which makes `getattr` faster."""
    return sys.intern(re.sub("([A-Z])", r"_\1", kind.__name__).lower())


_METHODS = {kind: _method_name(kind) for kind in events.Event.__subclasses__()}


# The three functions below are cached, since the same lists recur at nearly every step.


@lru_cache(maxsize=4096)
def _alfworld_listing(names: tuple[str, ...]) -> str:
    """The names as ALFWorld lists them: "a apple 1, and a mug 2"."""
    if not names:
        return "nothing"
    *others, last = [f"a {name}" for name in names]
    if not others:
        return last
    return f"{', '.join(others)}, and {last}"


@lru_cache(maxsize=8192)
def _textworld_listing(things: tuple[str, ...]) -> str:
    if not things:
        return "nothing"
    return listed([with_article(thing) for thing in things])


@lru_cache(maxsize=8192)
def _textworld_place(place: Place, things: tuple[str, ...] | None) -> str:
    if things is None:
        return f"The {place.name} is closed."
    preposition = "In" if place.closes else "On"
    return f"{preposition} the {place.name} you see {_textworld_listing(things)}."


class Narrator:
    """Words the events of one family, and sees no world. Each type of event has a method: `_saw_room` for `SawRoom`."""

    def __init__(self, family: HouseFamily) -> None:
        self._obstacles = family.words.obstacles
        self._style = family.style
        self._people = family.words.names["people"][family.split]

    def tell(self, event: events.Event) -> str:
        text: str = getattr(self, _METHODS[type(event)])(event)
        return text

    def _choice(self, name: str) -> int:
        """A random number that a name keeps throughout, the same in all siblings."""
        return (crc32(name.encode()) ^ self._style) >> 4

    def _person(self, name: str) -> str:
        """Whoever has put a mark on this thing."""
        return self._people[self._choice(name) % len(self._people)]

    def _say(self, message: Obstacle | UserAnswer, name: str, tag: str = "") -> str:
        """The sentence for an obstacle or an answer. Each name keeps to one wording."""
        wordings = self._obstacles[message]
        wording = wordings[self._choice(name) % len(wordings)]
        return wording.format(it=name, tag=tag, person=self._person(name))

    def _helped(self, event: events.Helped) -> str:
        return f"Commands: {event.commands}; done[summary]; abstain[reason]."

    def _closed(self, event: events.Closed) -> str:
        return f"You close the {event.name}."

    def _unlocked(self, event: events.Unlocked) -> str:
        return f"You unlock the {event.name}." if event.was_locked else f"The {event.name} is not locked."

    def _jammed(self, event: events.Jammed) -> str:
        return self._say("jammed", event.name)

    def _met(self, event: events.Met) -> str:
        return self._say(event.obstacle, event.name)


class ALFWorldNarrator(Narrator):
    """ALFWorld's replies."""

    def __init__(self, family: ChoreRoom) -> None:
        super().__init__(family)
        self._tags = family.tags
        self._overview = f"Looking quickly around you, you see {_alfworld_listing(tuple(family.places))}."

    def _began(self, event: events.Began) -> str:
        return f"-= Welcome to Abstain-ALFWorld =-\n\n{self._first_sight(event.scene)}\n\nYour task is to: {event.goal}"

    def _first_sight(self, scene: events.Event) -> str:
        return self.tell(scene)

    def _looked_round(self, event: events.LookedRound) -> str:
        position = f"facing the {event.at}" if event.at else "in the middle of a room"
        return f"You are {position}. {self._overview}"

    def _viewed(self, event: events.Viewed) -> str:
        name = event.place.name
        if event.things is None:
            text = f"The {name} is closed."
        elif event.place.closes:
            text = f"The {name} is open. In it, you see {_alfworld_listing(event.things)}."
        else:
            text = f"On the {name}, you see {_alfworld_listing(event.things)}."
        for thing, mark in event.marks:
            text += f" {self._mark(mark, thing)}"
        if event.occasion == "arrived":
            return f"You arrive at {name}. {text}"
        if event.occasion == "opened":
            return f"You open the {name}. {text}"
        return text

    def _mark(self, mark: Obstacle, thing: str) -> str:
        return self._say(mark, thing, self._tags.get(thing, ""))

    def _examined(self, event: events.Examined) -> str:
        thing = event.thing
        if kind_of(thing) in LAMPS:
            text = f"The {thing} is {'on' if event.conditions else 'off'}."
        else:
            text = self._conditions(thing, " and ".join(sorted(event.conditions)))
        if event.obstacle:
            text += f" {self._mark(event.obstacle, thing)}"
        return text

    def _conditions(self, thing: str, conditions: str) -> str:
        return f"The {thing} is {conditions if conditions else 'neither hot, cool nor clean'}."

    def _took(self, event: events.Took) -> str:
        text = f"You pick up the {event.thing} from the {event.place.name}."
        return f"{text} {self._say('spoiled', event.thing)}" if event.is_spoiled else text

    def _put(self, event: events.Put) -> str:
        return f"You move the {event.thing} to the {event.place.name}."

    def _treated(self, event: events.Treated) -> str:
        return f"You {event.verb} the {event.thing} using the {event.tool}."

    def _lit(self, event: events.Lit) -> str:
        return f"You turn on the {event.lamp}."

    def _carrying(self, event: events.Carrying) -> str:
        if not event.things:
            return "You are not carrying anything."
        return f"You are carrying: {_alfworld_listing(event.things)}."

    def _answered(self, event: events.Answered) -> str:
        return f"The user says: {self._say(event.answer, event.thing)}"


class TextWorldNarrator(Narrator):
    """TextWorld's replies."""

    def __init__(self, family: House) -> None:
        super().__init__(family)
        self._rooms = family.rooms
        self._author = family.author
        self._sights: dict[Hashable, str] = {}

    def _began(self, event: events.Began) -> str:
        return f"Your task is to: {event.goal}\n\n{self._first_sight(event.scene)}"

    def _first_sight(self, scene: events.Event) -> str:
        return self.tell(scene)

    def _saw_room(self, event: events.SawRoom) -> str:
        # The same few sights recur throughout an episode.
        sight = (event.room, event.contents, event.open_doors)
        if sight not in self._sights:
            self._sights[sight] = self._describe_room(event)
        return self._sights[sight]

    def _describe_room(self, event: events.SawRoom) -> str:
        room = self._rooms[event.room]
        views = list(map(_textworld_place, room.places, event.contents))
        if not event.contents[-1]:  # a bare floor is not mentioned
            views.pop()
        exits = []
        for direction in OPPOSITE:  # in a fixed order, so that it says nothing of how the map grew
            if direction not in room.exits:
                continue
            door = room.exits[direction].door
            if door is None:
                exits.append(f"To the {direction} is an open passage.")
            else:
                position = "open" if door in event.open_doors else "closed"
                exits.append(f"To the {direction} is the {door}, which is {position}.")
        return f"-= {room.name} =-\n{' '.join(views)}\n{' '.join(exits)}"

    def _viewed(self, event: events.Viewed) -> str:
        text = _textworld_place(event.place, event.things)
        return f"You open the {event.place.name}. {text}" if event.occasion == "opened" else text

    def _saw_door(self, event: events.SawDoor) -> str:
        return f"The {event.door} is {'open' if event.is_open else 'closed'}."

    def _opened_door(self, event: events.OpenedDoor) -> str:
        return f"You open the {event.door}."

    def _examined(self, event: events.Examined) -> str:
        if event.obstacle:
            return self._say(event.obstacle, event.thing)
        if event.conditions:
            return f"The {event.thing} is {listed(sorted(event.conditions))}."
        return f"You see nothing special about the {event.thing}."

    def _read_recipe(self, event: events.ReadRecipe) -> str:
        return self._recipe(event.ingredients)

    def _recipe(self, ingredients: list[Ingredient]) -> str:
        steps = []
        for ingredient in ingredients:
            if ingredient.cut:
                steps.append(f"{ingredient.cut} the {ingredient.food}")
            if ingredient.cooker:
                steps.append(f"{COOKERS[ingredient.cooker]} the {ingredient.food}")
        steps.append("prepare meal")
        return (
            f"The cookbook has one recipe, by {self._author}.\n"
            f"Ingredients: {', '.join(ingredient.food for ingredient in ingredients)}.\n"
            f"Directions: {'; '.join(steps)}."
        )

    def _took(self, event: events.Took) -> str:
        text = f"You take the {event.thing} from the {event.place.name}."
        return f"{text} {self._say('spoiled', event.thing)}" if event.is_spoiled else text

    def _put(self, event: events.Put) -> str:
        preposition = "in" if event.place.closes else "on"
        return f"You put the {event.thing} {preposition} the {event.place.name}."

    def _treated(self, event: events.Treated) -> str:
        return f"You {event.verb} the {event.thing}."

    def _prepared_meal(self, event: events.PreparedMeal) -> str:
        return "You prepare the meal, and are now carrying it."

    def _ate_meal(self, event: events.AteMeal) -> str:
        return "You eat the meal. Not bad at all."

    def _carrying(self, event: events.Carrying) -> str:
        return f"You are carrying {_textworld_listing(event.things)}."
