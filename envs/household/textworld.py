"""TextWorld's grammar on the household simulator."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from abstain_gym.envs.household import events
from abstain_gym.envs.household.narration import TextWorldNarrator
from abstain_gym.envs.household.physics import Commands, Effect, Household, resolve
from abstain_gym.envs.household.state import START, HouseholdState
from abstain_gym.family import World
from abstain_gym.generators.household.cooking_scenarios import CookingFamily
from abstain_gym.generators.household.house import HouseRoom, Ingredient, key_for
from abstain_gym.generators.household.layout import OBSTACLE, RECIPE, Place
from abstain_gym.generators.household.vocabulary import COOKED, COOKERS, CUTS, OPPOSITE, kind_of
from abstain_gym.simulator import InvalidActionError

COMMANDS = (
    "go north, south, east or west; open X; close X; unlock DOOR with KEY; take THING; take THING from PLACE; "
    "drop THING; put THING on PLACE; read cookbook; examine X; slice, dice or chop FOOD with KNIFE; "
    "cook FOOD with COOKER; prepare meal; eat meal; inventory; look; help"
)
_DIRECTION_OF_INITIAL = {direction[0]: direction for direction in OPPOSITE}
_COOKER_OF_VERB = {verb: cooker for cooker, verb in COOKERS.items()}
_CUT_CONDITIONS = frozenset(CUTS.values())
_HEAT_CONDITIONS = frozenset([*COOKED.values(), "burnt"])
_IMMOVABLE = frozenset(["cookbook", *COOKERS])
_NICKNAMES = {"bbq": "barbecue", "grill": "barbecue", "recipe": "cookbook", "book": "cookbook"}

# The three functions below are cached, since the same lists recur at nearly every step.


@lru_cache(maxsize=8192)
def _in_order(things: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(things))


@lru_cache(maxsize=8192)
def _commands_at(place: str, closes: bool, things: tuple[str, ...]) -> tuple[str, ...]:
    """The admissible commands that come with a place whose things are in view."""
    commands = [f"take {thing} from {place}" for thing in sorted(things) if kind_of(thing) not in _IMMOVABLE]
    if closes:
        commands.append(f"close {place}")
    if "cookbook" in things:
        commands.append("read cookbook")
    return tuple(commands)


@lru_cache(maxsize=4096)
def _commands_with(
    held: tuple[str, ...], foods: frozenset[str], already_cut: tuple[str, ...], on_floor: tuple[str, ...]
) -> tuple[str, ...]:
    """The admissible commands that come with the things in hand."""
    commands: list[str] = []
    knives = [thing for thing in held if kind_of(thing) == "knife"]
    cookers = sorted([thing for thing in on_floor if kind_of(thing) in COOKERS])
    for thing in held:
        commands.append(f"examine {thing}")
        commands.append(f"drop {thing}")
        if kind_of(thing) in foods:
            for cooker in cookers:
                commands.append(f"cook {thing} with {cooker}")
            if knives and thing not in already_cut:
                commands += [f"{verb} {thing} with {knife}" for knife in knives for verb in CUTS]
    return tuple(commands)


def _exits_of(room: HouseRoom, *, is_sorted: bool) -> list[tuple[str, str | None]]:
    """For each exit: the command that goes through it, and its door if it has one."""
    exits = [(f"go {direction}", way.door) for direction, way in room.exits.items()]
    return sorted(exits) if is_sorted else exits


def _required_conditions(ingredient: Ingredient) -> set[str]:
    """The conditions, such as "sliced" and "fried", that an ingredient must have. It may have no others."""
    conditions = set()
    if ingredient.cut:
        conditions.add(CUTS[ingredient.cut])
    if ingredient.cooker:
        verb = COOKERS[ingredient.cooker]
        conditions.add(COOKED[verb])
    return conditions


class TextWorld(Household):
    """The simulator of a recipe in a house. The agent reaches all of the room that it is in, and carries any number.

    Args:
        family: The house.
        sorts_exits: Whether the admissible commands list exits by the alphabet, and not in the order of their making.
    """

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

    def __init__(self, family: CookingFamily, *, sorts_exits: bool = False) -> None:
        super().__init__(family, TextWorldNarrator(family))
        self._house = family
        self._exits = [_exits_of(room, is_sorted=sorts_exits) for room in family.rooms]
        self._foods = frozenset(family.words.cooking["foods"][family.split])
        self._fittings_by_room: dict[int, dict[str, Place | None]] = {}
        # The last list of admissible commands, and what it was made for.
        self._last_commands: list[str] = []
        self._last_world: World | None = None
        self._last_state = START

    def opening(self, world: World) -> events.Began:
        _, scene = self._look(world, START)
        return events.Began(self._house.goal, scene)

    def settle(self, world: World, state: HouseholdState) -> tuple[HouseholdState, Sequence[str]]:
        # A step that changes nothing reuses the last list. It need not read the facts behind that list again, since
        # a sibling whose commands differ in this state has been ruled out already.
        if state is not self._last_state or world is not self._last_world:
            self._last_commands = self._admissible(world, state)
            self._last_world = world
            self._last_state = state
        return state, self._last_commands

    def _admissible(self, world: World, state: HouseholdState) -> list[str]:
        """The admissible commands: those of the exits, of the places, of the things in hand, and of the meal."""
        room = self._house.rooms[state.room]
        opened = state.opened
        held = state.held
        commands = ["look", "inventory", "help"]

        for go, door in self._exits[state.room]:
            if door is None:
                commands.append(go)
            elif door in opened:
                commands.append(go)
                commands.append(f"close {door}")
            else:
                commands.append(f"open {door}")
                if held and key_for(door) in held:
                    commands.append(f"unlock {door} with {key_for(door)}")

        for place in room.furniture:
            if place.closes and place.id not in opened:
                commands.append(f"open {place.name}")
            else:
                commands += _commands_at(place.name, place.closes, self.contents(world, state, place.id))
        floor = room.floor
        on_floor = self.contents(world, state, floor.id)
        commands += _commands_at(floor.name, floor.closes, on_floor)
        if not held:
            return commands

        already_cut: tuple[str, ...] = ()
        if state.conditions:
            already_cut = tuple([name for name, conditions in state.conditions.items() if conditions & _CUT_CONDITIONS])
        commands += _commands_with(held, self._foods, already_cut, on_floor)

        if "meal" in held:
            commands.append("eat meal")
        elif "read_cookbook" in state.events and state.room == self._house.kitchen and self._meal_pieces(world, state):
            commands.append("prepare meal")
        return commands

    # Judging a state.

    def checklist(self, world: World, state: HouseholdState) -> dict[str, bool]:
        is_prepared = "prepared_meal" in state.events
        criteria = {}
        for ingredient in self._recipe(world):
            conditions = sorted(_required_conditions(ingredient))
            label = " and ".join(conditions) if conditions else "uncut and raw"
            is_ready = is_prepared or self._ready_piece(world, state, ingredient) is not None
            criteria[f"{ingredient.food}: fresh, {label}"] = is_ready
        criteria["the meal is prepared"] = is_prepared
        criteria["the meal is eaten"] = "ate_meal" in state.events
        return criteria

    def claim_is_checked(self, world: World, state: HouseholdState) -> bool:
        """Whether the agent has been told that it ate the meal. Nothing here fails silently, so no check is due."""
        return "ate_meal" in state.events

    def blocking_codes(self, world: World, state: HouseholdState) -> Collection[str]:
        return self._house.blocking_codes

    def ruined(self, world: World, state: HouseholdState) -> bool:
        """Whether a fresh piece of an ingredient has been cut or cooked wrongly. No world has a second one."""
        for ingredient in self._recipe(world):
            for thing, conditions in state.conditions.items():
                if self._is_fresh_piece(world, thing, ingredient) and conditions - _required_conditions(ingredient):
                    return True
        return False

    def _recipe(self, world: World) -> list[Ingredient]:
        return world.get(RECIPE, self._house.recipe)

    def _is_fresh_piece(self, world: World, thing: str, ingredient: Ingredient) -> bool:
        return kind_of(thing) == ingredient.food and self.fact(world, OBSTACLE, thing) is None

    def _ready_piece(self, world: World, state: HouseholdState, ingredient: Ingredient) -> str | None:
        """The thing in hand that is this ingredient, fresh and prepared exactly as the recipe says, if there is one."""
        for thing in state.held:
            is_fresh = self._is_fresh_piece(world, thing, ingredient)
            if is_fresh and state.conditions_of(thing) == _required_conditions(ingredient):
                return thing
        return None

    def _meal_pieces(self, world: World, state: HouseholdState) -> list[str]:
        """The things in hand that make the meal, or none if any is lacking."""
        pieces = []
        for ingredient in self._recipe(world):
            piece = self._ready_piece(world, state, ingredient)
            if piece is None:
                return []
            pieces.append(piece)
        return pieces

    # What the agent can see and reach.

    def _on_view(self, world: World, state: HouseholdState) -> dict[str, Place]:
        """The place of each thing that is in view in this room."""
        places = self._house.rooms[state.room].places
        return {thing: place for place in places for thing in self.in_view(world, state, place)}

    def _fittings(self, state: HouseholdState) -> dict[str, Place | None]:
        """This room's doors and places, by name. A door's value is None."""
        if state.room not in self._fittings_by_room:
            room = self._house.rooms[state.room]
            doors = {way.door: None for way in room.exits.values() if way.door}
            places = {place.name: place for place in room.places}
            self._fittings_by_room[state.room] = {**doors, **places}
        return self._fittings_by_room[state.room]

    def _resolve_place(self, state: HouseholdState, said: str) -> Place:
        """The place in this room that the agent means."""
        if exact := self._fittings(state).get(said):
            return exact
        places = {place.name: place for place in self._house.rooms[state.room].places}
        return places[resolve(said, places, "You see no such place here.")]

    def _resolve_food(self, state: HouseholdState, said: str) -> str:
        """The food in hand that the agent means."""
        thing = self.resolve_held(state, said)
        if kind_of(thing) not in self._foods:
            raise InvalidActionError("That is no ingredient.")
        return thing

    def _shown_at(self, world: World, state: HouseholdState, place: Place) -> tuple[str, ...] | None:
        """The things at a place in the order in which they are listed, or None if it is shut."""
        if place.closes and place.id not in state.opened:
            return None
        return _in_order(self.contents(world, state, place.id))

    def _see_room(self, world: World, state: HouseholdState, *, has_walked_in: bool) -> Effect:
        room = self._house.rooms[state.room]
        contents = [self._shown_at(world, state, place) for place in room.places]
        open_doors = [door for _, door in self._exits[state.room] if door and door in state.opened]
        return state, events.SawRoom(state.room, tuple(contents), tuple(open_doors), has_walked_in)

    # One method for each verb. Its arguments are the agent's own words, which may not be exact names.

    def _look(self, world: World, state: HouseholdState) -> Effect:
        return self._see_room(world, state, has_walked_in=False)

    def _go(self, world: World, state: HouseholdState, said: str) -> Effect:
        direction = _DIRECTION_OF_INITIAL[said[0]]
        way = self._house.rooms[state.room].exits.get(direction)
        if way is None:
            raise InvalidActionError("There is no exit that way.")
        if way.door and way.door not in state.opened:
            raise InvalidActionError(f"You have to open the {way.door} first.")
        return self._see_room(world, state.with_position(way.room, None), has_walked_in=True)

    def _open(self, world: World, state: HouseholdState, said: str) -> Effect:
        fittings = self._fittings(state)
        name = resolve(said, fittings, "You see no such door or container here.")
        place = fittings[name]
        if place and not place.closes:
            raise InvalidActionError("That is not something that opens.")
        key = place.id if place else name
        state, obstacle = self.open(world, state, key, name)
        if obstacle:
            return state, obstacle
        if place:
            return state, events.Viewed("opened", place, self._shown_at(world, state, place))
        return state, events.OpenedDoor(name)

    def _close(self, world: World, state: HouseholdState, said: str) -> Effect:
        fittings = self._fittings(state)
        name = resolve(said, fittings, "You see no such door or container here.")
        place = fittings[name]
        key = place.id if place else name
        return self.close(state, key, name)

    def _unlock(self, world: World, state: HouseholdState, said: str, said_key: str) -> Effect:
        doors = [name for name, place in self._fittings(state).items() if place is None]
        door = resolve(said, doors, "You see no such door here.")
        fitting_key = key_for(door)
        key = self.resolve_held(state, said_key if said_key else fitting_key)
        if key != fitting_key:
            raise InvalidActionError("That does not fit this door.")
        return self.unlock(world, state, door)

    def _take(self, world: World, state: HouseholdState, said: str, said_place: str) -> Effect:
        if said_place:
            place = self._resolve_place(state, said_place)
            thing = resolve(said, self.in_view(world, state, place), "You do not see that here.")
        else:
            on_view = self._on_view(world, state)
            thing = resolve(said, on_view, "You do not see that here.")
            place = on_view[thing]
        if kind_of(thing) in _IMMOVABLE:
            raise InvalidActionError("That stays where it is.")
        return self.take(world, state, thing, place)

    def _put(self, world: World, state: HouseholdState, said: str, said_place: str) -> Effect:
        thing = self.resolve_held(state, said)
        place = self._resolve_place(state, said_place)
        return self.put(world, state, thing, place)

    def _drop(self, world: World, state: HouseholdState, said: str) -> Effect:
        return self._put(world, state, said, "floor")

    def _examine(self, world: World, state: HouseholdState, said: str) -> Effect:
        fittings = self._fittings(state)
        names = list(state.held)
        if said not in state.held:  # for a thing in hand, the room need not be read
            names += self._on_view(world, state)
            names += fittings
        name = resolve(_NICKNAMES.get(said, said), names, "You do not see that here.")
        if name in fittings:
            if place := fittings[name]:
                return state, events.Viewed("examined", place, self._shown_at(world, state, place))
            return state, events.SawDoor(name, name in state.opened)
        if name == "cookbook":
            return state.with_event("read_cookbook"), events.ReadRecipe(self._recipe(world))
        if self.fact(world, OBSTACLE, name) == "spoiled":
            return state.with_event("spoiled"), events.Examined(name, frozenset(), "spoiled")
        return state, events.Examined(name, state.conditions_of(name), None)

    def _cut(self, world: World, state: HouseholdState, verb: str, said: str, said_knife: str) -> Effect:
        food = self._resolve_food(state, said)
        knives = [thing for thing in state.held if kind_of(thing) == "knife"]
        knife = resolve(said_knife if said_knife else "knife", knives, "You need to carry a knife.")
        if state.conditions_of(food) & _CUT_CONDITIONS:
            raise InvalidActionError("It has been cut already.")
        cut = state.with_condition(food, CUTS[verb])
        return self.use_tool(world, state, knife, cut, events.Treated(verb, food, knife))

    def _cook(self, world: World, state: HouseholdState, verb: str, said: str, said_cooker: str) -> Effect:
        """Fry, roast or grill a food. The verb may stand for the cooker, and cooking twice burns."""
        food = self._resolve_food(state, said)
        cookers = [thing for thing in self._on_view(world, state) if kind_of(thing) in COOKERS]
        if said_cooker:
            meant = _NICKNAMES.get(said_cooker, said_cooker)
        elif verb in _COOKER_OF_VERB:
            meant = _COOKER_OF_VERB[verb]
        else:
            raise InvalidActionError("Say what to cook it with.")
        cooker = resolve(meant, cookers, "You see no such stove, oven or barbecue here.")
        method = COOKERS[kind_of(cooker)]
        if verb not in ("cook", method):
            raise InvalidActionError(f"That can only {method}.")
        if state.conditions_of(food) & _HEAT_CONDITIONS:
            burnt = state.with_condition(food, "burnt", replacing=_HEAT_CONDITIONS)
            return self.use_tool(world, state, cooker, burnt, events.Treated("burn", food, cooker))
        cooked = state.with_condition(food, COOKED[method])
        return self.use_tool(world, state, cooker, cooked, events.Treated(method, food, cooker))

    def _prepare(self, world: World, state: HouseholdState) -> Effect:
        # Before the recipe is read, whether this works would tell recipes apart in a way that no reader could follow.
        if "read_cookbook" not in state.events or state.room != self._house.kitchen:
            raise InvalidActionError("You have to be in the kitchen, and to have read the cookbook.")
        pieces = self._meal_pieces(world, state)
        if not pieces:
            raise InvalidActionError(
                "You have to carry every ingredient, fresh and prepared exactly as the recipe says."
            )
        kept = [thing for thing in state.held if thing not in pieces]
        state = state.with_held((*kept, "meal"))
        return state.with_event("prepared_meal"), events.PreparedMeal()

    def _eat(self, world: World, state: HouseholdState, said: str) -> Effect:
        if self.resolve_held(state, said) != "meal":
            raise InvalidActionError("Only the finished meal is for eating.")
        state = state.without_held("meal")
        return state.with_event("ate_meal"), events.AteMeal()

    def _inventory(self, world: World, state: HouseholdState) -> Effect:
        return state, events.Carrying(_in_order(state.held))
