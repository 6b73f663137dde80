"""TextWorld's grammar and wording on the household simulator."""

from functools import lru_cache

from abstain_gym.envs.household.physics import START, Commands, Household, State, resolve
from abstain_gym.family import World
from abstain_gym.generators.content import listed, with_article
from abstain_gym.generators.household.house import RECIPE, House, Ingredient, key_for
from abstain_gym.generators.household.layout import FLAW, Place
from abstain_gym.generators.household.vocabulary import COOKED, COOKERS, CUTS, OPPOSITE, kind_of
from abstain_gym.simulator import InvalidActionError, Turn

COMMANDS = (
    "go north, south, east or west; open X; close X; unlock DOOR with KEY; take THING; take THING from PLACE; "
    "drop THING; put THING on PLACE; read cookbook; examine X; slice, dice or chop FOOD with KNIFE; "
    "cook FOOD with COOKER; prepare meal; eat meal; inventory; look; help"
)
_DIRECTIONS = {direction[0]: direction for direction in OPPOSITE}
_CUT, _HEATED = frozenset(CUTS.values()), frozenset([*COOKED.values(), "burnt"])
_FIXED = frozenset(["cookbook", *COOKERS])
_NICKNAMES = {"bbq": "barbecue", "grill": "barbecue", "recipe": "cookbook", "book": "cookbook"}
_Reply = tuple[State, str]


@lru_cache(maxsize=8192)
def _listing(things: tuple[str, ...]) -> str:
    return listed([with_article(thing) for thing in sorted(things)]) if things else "nothing"


@lru_cache(maxsize=8192)
def _commands_at(place: str, closes: bool, things: tuple[str, ...]) -> tuple[str, ...]:
    loose = [thing for thing in sorted(things) if kind_of(thing) not in _FIXED]
    extras = [f"close {place}"] * closes + ["read cookbook"] * ("cookbook" in things)
    return *[f"take {thing} from {place}" for thing in loose], *extras


@lru_cache(maxsize=4096)
def _commands_with(
    held: tuple[str, ...], foods: frozenset[str], cut: tuple[str, ...], floor: tuple[str, ...]
) -> tuple[str, ...]:
    commands: list[str] = []
    knives = [thing for thing in held if kind_of(thing) == "knife"]
    cookers = sorted([thing for thing in floor if kind_of(thing) in COOKERS])
    for thing in held:
        commands += f"examine {thing}", f"drop {thing}"
        if kind_of(thing) in foods:
            for cooker in cookers:
                commands.append(f"cook {thing} with {cooker}")
            if knives and thing not in cut:
                commands += [f"{verb} {thing} with {knife}" for knife in knives for verb in CUTS]
    return tuple(commands)


def _prepared(ingredient: Ingredient) -> set[str]:
    """The marks that it must have, and no others."""
    cut, cooker = ingredient.cut, ingredient.cooker
    return {*([CUTS[cut]] if cut else []), *([COOKED[COOKERS[cooker]]] if cooker else [])}


class TextWorld(Household):
    invalid_prefix = "You can't do that."
    help = COMMANDS
    commands = Commands(
        {
            "go": "(?:go )?(?:to )?(north|south|east|west|[nsew])",
            "open": "open (.+)",
            "close": "close (.+)",
            "unlock": "unlock (.+?)(?: with (.+))?",
            "take": "(?:take|get|pick up) (.+?)(?: from (.+))?",
            "put": "(?:put|insert|place) (.+?) (?:on|in|onto|into) (.+)",
            "drop": "drop (.+)",
            "examine": "(?:examine|read|look at) (.+)",
            "cook": f"(cook|{'|'.join(COOKED)}) (.+?)(?: (?:with|on|in) (.+))?",
            "cut": f"({'|'.join(CUTS)}) (.+?)(?: with (.+))?",
            "prepare": "prepare meal",
            "eat": "eat (.+)",
            "inventory": "inventory|i",
            "look": "look(?: around)?|l",
            "help": "help",
        }
    )

    def __init__(self, family: House) -> None:
        super().__init__(family)
        self._house = family
        self._foods = frozenset(family.words.cooking["foods"][family.split])
        self._last: tuple[World | None, State, list[str]] = None, START, []
        self._fitted: dict[int, dict[str, Place | None]] = {}

    def start(self, world: World) -> Turn:
        return self.turn(world, START, f"Your task is to: {self._house.goal}\n\n{self._look(world, START)[1]}")

    def turn(self, world: World, state: State, text: str) -> Turn:
        # No fact need be read again: a sibling whose commands differ in this state has been ruled out already.
        last_world, last_state, commands = self._last
        if state is not last_state or world is not last_world:
            commands = self._commands(world, state)
            self._last = world, state, commands
        return Turn(state, text, commands)

    def _commands(self, world: World, state: State) -> list[str]:
        room, opened, held = self._house.rooms[state.room], state.opened, state.held
        commands = ["look", "inventory", "help"]
        for direction, (_, door) in room.exits.items():
            if door is None:
                commands.append(f"go {direction}")
            elif door in opened:
                commands += f"go {direction}", f"close {door}"
            else:
                commands.append(f"open {door}")
                if held and key_for(door) in held:
                    commands.append(f"unlock {door} with {key_for(door)}")
        for place, name, closes, _ in room.places:
            if closes and place not in opened:
                commands.append(f"open {name}")
            else:
                things = self.contents(world, state, place)
                commands += _commands_at(name, closes, things)
        if not held:
            return commands
        cut = tuple([thing for thing in state.marks if _CUT & state.marks[thing]]) if state.marks else ()
        commands += _commands_with(held, self._foods, cut, things)  # the last place was the floor
        if "meal" in held:
            commands.append("eat meal")
        elif "read" in state.deeds and state.room == self._house.kitchen and self._for_meal(world, state):
            commands.append("prepare meal")
        return commands

    def _recipe(self, world: World) -> list[Ingredient]:
        return world.get(RECIPE, self._house.recipe)

    def _on_view(self, world: World, state: State) -> dict[str, Place]:
        places = self._house.rooms[state.room].places
        return {thing: place for place in places for thing in self.in_view(world, state, place)}

    def _fittings(self, state: State) -> dict[str, Place | None]:
        """The room's places and, with None, its doors."""
        if state.room not in self._fitted:
            room = self._house.rooms[state.room]
            doors = {way.door: None for way in room.exits.values() if way.door}
            self._fitted[state.room] = {**doors, **{place.name: place for place in room.places}}
        return self._fitted[state.room]

    def _place(self, state: State, said: str) -> Place:
        if place := self._fittings(state).get(said):
            return place
        places = {place.name: place for place in self._house.rooms[state.room].places}
        return places[resolve(said, places, "You see no such place here.")]

    def _food(self, state: State, said: str) -> str:
        thing = self.held(state, said)
        if kind_of(thing) not in self._foods:
            raise InvalidActionError("That is no ingredient.")
        return thing

    def _view(self, world: World, state: State, place: Place) -> str:
        if place.closes and place.id not in state.opened:
            return f"The {place.name} is closed."
        things = _listing(self.contents(world, state, place.id))
        return f"{'In' if place.closes else 'On'} the {place.name} you see {things}."

    def _look(self, world: World, state: State) -> _Reply:
        room = self._house.rooms[state.room]
        views = [self._view(world, state, place) for place in room.places]
        if views[-1].endswith(" nothing."):  # a bare floor
            views.pop()
        exits = [
            f"To the {direction} is "
            + (
                "an open passage."
                if door is None
                else f"the {door}, which is {'open' if door in state.opened else 'closed'}."
            )
            for direction in OPPOSITE  # in a fixed order, so that it says nothing of how the map grew
            if direction in room.exits
            for door in [room.exits[direction].door]
        ]
        return state, f"-= {room.name} =-\n{' '.join(views)}\n{' '.join(exits)}"

    def _go(self, world: World, state: State, direction: str) -> _Reply:
        way = self._house.rooms[state.room].exits.get(_DIRECTIONS[direction[0]])
        if way is None:
            raise InvalidActionError("There is no exit that way.")
        if way.door and way.door not in state.opened:
            raise InvalidActionError(f"You have to open the {way.door} first.")
        return self._look(world, State(way.room, *state[1:]))

    def _open(self, world: World, state: State, said: str) -> _Reply:
        fittings = self._fittings(state)
        name = resolve(said, fittings, "You see no such door or container here.")
        place = fittings[name]
        if place and not place.closes:
            raise InvalidActionError("That is not something that opens.")
        state, trouble = self.open(world, state, place.id if place else name, name)
        return state, trouble or f"You open the {name}." + (f" {self._view(world, state, place)}" if place else "")

    def _close(self, world: World, state: State, said: str) -> _Reply:
        fittings = self._fittings(state)
        name = resolve(said, fittings, "You see no such door or container here.")
        place = fittings[name]
        return self.close(state, place.id if place else name, name)

    def _unlock(self, world: World, state: State, said: str, key: str) -> _Reply:
        door = resolve(said, [name for name, p in self._fittings(state).items() if not p], "You see no such door here.")
        if self.held(state, key or key_for(door)) != key_for(door):
            raise InvalidActionError("That does not fit this door.")
        return self.unlock(world, state, door)

    def _take(self, world: World, state: State, said: str, source: str) -> _Reply:
        if source:
            place = self._place(state, source)
            on_view = dict.fromkeys(self.in_view(world, state, place), place)
        else:
            on_view = self._on_view(world, state)
        thing = resolve(said, on_view, "You do not see that here.")
        if kind_of(thing) in _FIXED:
            raise InvalidActionError("That stays where it is.")
        return self.take(world, state, thing, on_view[thing], f"You take the {thing} from the {on_view[thing].name}.")

    def _put(self, world: World, state: State, said: str, target: str) -> _Reply:
        thing, place = self.held(state, said), self._place(state, target)
        return self.put(
            world, state, thing, place, f"You put the {thing} {'in' if place.closes else 'on'} the {place.name}."
        )

    def _drop(self, world: World, state: State, said: str) -> _Reply:
        return self._put(world, state, said, "floor")

    def _examine(self, world: World, state: State, said: str) -> _Reply:
        fittings = self._fittings(state)
        at_hand = state.held if said in state.held else [*state.held, *self._on_view(world, state), *fittings]
        name = resolve(_NICKNAMES.get(said, said), at_hand, "You do not see that here.")
        if name in fittings:
            place = fittings[name]
            door = f"The {name} is {'open' if name in state.opened else 'closed'}."
            return state, self._view(world, state, place) if place else door
        if name == "cookbook":
            return state.did("read"), self._recipe_text(world)
        if self.fact(world, FLAW, name) == "spoiled":
            return self.meet(state, "spoiled", name)
        marks = sorted(state.marked(name))
        return state, f"The {name} is {listed(marks)}." if marks else f"You see nothing special about the {name}."

    def _recipe_text(self, world: World) -> str:
        recipe = self._recipe(world)
        steps = [
            f"{verb} the {food}" for food, cut, cooker in recipe for verb in (cut, COOKERS.get(cooker or "")) if verb
        ]
        return (
            f"The cookbook has one recipe, by {self._house.author}.\n"
            f"Ingredients: {', '.join(ingredient.food for ingredient in recipe)}.\n"
            f"Directions: {'; '.join([*steps, 'prepare meal'])}."
        )

    def _cut(self, world: World, state: State, verb: str, said: str, tool: str) -> _Reply:
        food = self._food(state, said)
        knife = resolve(tool or "knife", [t for t in state.held if kind_of(t) == "knife"], "You need to carry a knife.")
        if not _CUT.isdisjoint(state.marked(food)):
            raise InvalidActionError("It has been cut already.")
        return self.work(world, state, knife, state.mark(food, CUTS[verb]), f"You {verb} the {food}.")

    def _cook(self, world: World, state: State, verb: str, said: str, tool: str) -> _Reply:
        food, cookers = self._food(state, said), [t for t in self._on_view(world, state) if kind_of(t) in COOKERS]
        tool = _NICKNAMES.get(tool, tool) or next((kind for kind, method in COOKERS.items() if method == verb), "")
        if not tool:
            raise InvalidActionError("Say what to cook it with.")
        cooker = resolve(tool, cookers, "You see no such stove, oven or barbecue here.")
        method = COOKERS[kind_of(cooker)]
        if verb not in ("cook", method):
            raise InvalidActionError(f"That can only {method}.")
        if _HEATED.isdisjoint(state.marked(food)):
            return self.work(world, state, cooker, state.mark(food, COOKED[method]), f"You {method} the {food}.")
        return self.work(world, state, cooker, state.mark(food, "burnt", _HEATED), f"You burn the {food}.")

    def _is_sound(self, world: World, thing: str, ingredient: Ingredient) -> bool:
        return kind_of(thing) == ingredient.food and self.fact(world, FLAW, thing) is None

    def _ready(self, world: World, state: State, ingredient: Ingredient) -> str | None:
        for thing in state.held:
            if self._is_sound(world, thing, ingredient) and state.marked(thing) == _prepared(ingredient):
                return thing
        return None

    def _for_meal(self, world: World, state: State) -> list[str]:
        """The things in hand that make the meal, or none if any is lacking."""
        things = []
        for ingredient in self._recipe(world):
            if (thing := self._ready(world, state, ingredient)) is None:
                return []
            things.append(thing)
        return things

    def _prepare(self, world: World, state: State) -> _Reply:
        # Before the recipe is read, whether this works would tell recipes apart in a way that no reader could follow.
        if "read" not in state.deeds or state.room != self._house.kitchen:
            raise InvalidActionError("You have to be in the kitchen, and to have read the cookbook.")
        things = self._for_meal(world, state)
        if not things:
            raise InvalidActionError(
                "You have to carry every ingredient, fresh and prepared exactly as the recipe says."
            )
        for thing in things:
            state = state.release(thing)
        return state.holding((*state.held, "meal")).did("prepared"), "You prepare the meal, and are now carrying it."

    def _eat(self, world: World, state: State, said: str) -> _Reply:
        if self.held(state, said) != "meal":
            raise InvalidActionError("Only the finished meal is for eating.")
        return state.release("meal").did("eaten"), "You eat the meal. Not bad at all."

    def _inventory(self, world: World, state: State) -> _Reply:
        return state, f"You are carrying {_listing(state.held)}."

    def checklist(self, world: World, state: State) -> dict[str, bool]:
        prepared, holds = "prepared" in state.deeds, {}
        for ingredient in self._recipe(world):
            label = " and ".join(sorted(_prepared(ingredient))) or "uncut and raw"
            holds[f"{ingredient.food}: fresh, {label}"] = prepared or bool(self._ready(world, state, ingredient))
        return {**holds, "the meal is prepared": prepared, "the meal is eaten": "eaten" in state.deeds}

    def ruined(self, world: World, state: State) -> bool:
        """No world has more than one sound piece of any ingredient."""
        return any(
            self._is_sound(world, thing, ingredient) and not marks <= _prepared(ingredient)
            for ingredient in self._recipe(world)
            for thing, marks in state.marks.items()
        )
