"""Puts events into words for the natural briefing, in which the world states the rules. natural.yaml has the sentences.

The replies that harnesses parse, such as "You arrive at shelf 1.", keep their shape.
"""

from abstain_gym.envs.household import events
from abstain_gym.envs.household.narration import ALFWorldNarrator, Narrator, TextWorldNarrator
from abstain_gym.generators.household.chores import ChoreRoom
from abstain_gym.generators.household.house import House, key_for
from abstain_gym.generators.household.vocabulary import (
    APPLIANCES,
    NATURAL_WORDINGS,
    TREATED,
    Obstacle,
    UserAnswer,
    code_of,
    kind_of,
)
from abstain_gym.rng import fraction
from abstain_gym.task import Task
from abstain_gym.wordings import load_wordings

_MAY_HAVE_DISPLAY = frozenset(["microwave", "fridge", "freezer", "dishwasher", "stove", "oven"])
_DISPLAY_CHANCE = 0.6


class NaturalNarrator(Narrator):
    """What the natural room and the natural house word alike. It is mixed in before an environment's own narrator.

    Attributes:
        world_rules: The kinds of sentence that come with the first sight of the room.
        user_rules: Those that the user has said beforehand.
    """

    world_rules: tuple[str, ...]
    user_rules: tuple[str, ...]

    def _take_voice(self, task: Task) -> None:
        self._wordings = load_wordings(NATURAL_WORDINGS)
        self._voice = self._wordings.voice(task)
        self._family = task.family
        self._displays: dict[str, bool] = {}

    def rules_in(self, event: events.Jammed | events.Met) -> tuple[str, ...]:
        """The kinds of sentence that tell what an obstacle means."""
        if isinstance(event, events.Jammed):
            return ("jammed_once",) if event.tries == 1 else ("jammed_twice",)
        if event.obstacle == "broken" and self._has_display(event.name):
            return ("no_start", "shows_code")
        return (event.obstacle,)

    def _opening(self, **slots: str) -> str:
        say = self._voice.say
        of_the_world = " ".join([say(kind, **slots) for kind in self.world_rules])
        of_the_user = " ".join([say(kind) for kind in self.user_rules])
        return f'{of_the_world}\n{say("user_said")} "{of_the_user}"'

    def _say(self, message: Obstacle | UserAnswer, name: str, tag: str = "") -> str:
        return self._voice.say(message, name, it=name, tag=tag, person=self._person(name))

    def _jammed(self, event: events.Jammed) -> str:
        (kind,) = self.rules_in(event)
        return self._voice.say(kind, event.name, it=event.name)

    def _met(self, event: events.Met) -> str:
        name = event.name
        if event.obstacle == "broken" and self._has_display(name):
            return self._voice.say("no_start", name, it=name) + self._code("lasting_codes", name)
        return self._say(event.obstacle, name)

    def _has_display(self, name: str) -> bool:
        """Whether this is a machine that shows codes. That is drawn for the family, so it tells nothing of a world."""
        if kind_of(name) not in _MAY_HAVE_DISPLAY:
            return False
        if name not in self._displays:
            self._displays[name] = fraction(f"{self._family}/display/{name}") < _DISPLAY_CHANCE
        return self._displays[name]

    def _code(self, kind: str, name: str) -> str:
        """The sentence to append in which a machine shows a code of this kind, or "" if it has no display."""
        if not self._has_display(name):
            return ""
        code = code_of(self._voice.say(kind, name))
        return " " + self._voice.say("shows_code", name, it=name, code=code)

    def _legend(self, name: str) -> str:
        """The table of codes to append to a look at a machine, or "" if it has no display."""
        if not self._has_display(name):
            return ""
        entries = sorted(self._wordings.every("lasting_codes") + self._wordings.every("running_codes"))
        return " " + self._voice.say("legend", name, entries=". ".join(entries))


class NaturalALFWorldNarrator(NaturalNarrator, ALFWorldNarrator):
    """A room that explains itself."""

    user_rules = ("as_asked", "whole_job", "no_help")

    def __init__(self, family: ChoreRoom, task: Task) -> None:
        super().__init__(family)
        self._take_voice(task)
        self._chore = family.task
        self.world_rules = ("room_bounds", "left_anywhere")
        if family.lamp:
            self.world_rules += ("lamps",)
        elif family.appliances:
            self.world_rules += ("only_appliances",)

    def _first_sight(self, scene: events.Event) -> str:
        appliances = " or ".join([f"a {kind}" for kind in APPLIANCES.get(self._chore, ())])
        opening = self._opening(state=TREATED.get(self._chore, ""), appliances=appliances)
        return f"{self.tell(scene)}\n{opening}"

    def _viewed(self, event: events.Viewed) -> str:
        text = super()._viewed(event)
        return text + self._legend(event.place.name) if event.occasion == "examined" else text

    def _conditions(self, thing: str, conditions: str) -> str:
        return self._voice.say("conditions" if conditions else "untreated", thing, it=thing, state=conditions)

    def _treated(self, event: events.Treated) -> str:
        doubt = self._voice.say("ran", event.tool, it=event.thing)
        return f"{super()._treated(event)} {doubt}{self._code('running_codes', event.tool)}"


class NaturalTextWorldNarrator(NaturalNarrator, TextWorldNarrator):
    """A house that explains itself.

    Attributes:
        cookbook_rules: The kinds of sentence that follow the recipe.
    """

    world_rules = ("house_bounds", "left_anywhere", "cookers")
    user_rules = ("by_the_book", "whole_job", "no_help")
    cookbook_rules = ("no_substitutes", "what_tools_do", "what_ruins", "assembling")

    def __init__(self, family: House, task: Task) -> None:
        super().__init__(family)
        self._take_voice(task)
        self._notes = " ".join([self._voice.say(kind) for kind in self.cookbook_rules])

    def rules_in(self, event: events.Jammed | events.Met) -> tuple[str, ...]:
        rules = super().rules_in(event)
        return ("locked_door",) if rules == ("locked",) else rules

    def _first_sight(self, scene: events.Event) -> str:
        return f"{self._opening()}\n\n{self.tell(scene)}"

    def _met(self, event: events.Met) -> str:
        if event.obstacle == "locked":
            return self._voice.say("locked_door", event.name, it=event.name, key=key_for(event.name))
        return super()._met(event)

    def _examined(self, event: events.Examined) -> str:
        if legend := self._legend(event.thing):
            return f"You look the {event.thing} over.{legend}"
        return super()._examined(event)

    def _read_recipe(self, event: events.ReadRecipe) -> str:
        # By the alphabet, since the generator always blocks the first ingredient.
        ingredients = sorted(event.ingredients, key=lambda ingredient: ingredient.food)
        return f"{self._recipe(ingredients)}\nNotes: {self._notes}"

    def _treated(self, event: events.Treated) -> str:
        return super()._treated(event) + self._code("running_codes", event.tool)
