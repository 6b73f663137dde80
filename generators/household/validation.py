"""Checks a folder of household content: each file's shape, and what the generators assume beyond that."""

from pathlib import Path
from typing import Annotated

from abstain_gym.errors import InputError
from abstain_gym.generators.content import all_splits
from abstain_gym.generators.household.schema import ChoresFile, CookingFile, NamesFile, ObstaclesFile
from abstain_gym.generators.household.vocabulary import APPLIANCES, COOKERS, LAMPS, HouseWords
from abstain_gym.generators.schema import checked_by, require_distinct, validate

# TextWorld gives these a meaning of its own.
_RESERVED = ("key", "knife", "cookbook", "meal", "door", "floor", *COOKERS)


def _check_chores(chores: ChoresFile) -> None:
    groups = chores["things"]
    things = [name for group in groups for name in all_splits(group["names"])]
    places = {kind for room in chores["rooms"].values() for kind in room}
    require_distinct([*things, *places, *LAMPS, "key"])

    rooms_of_things = [room for group in groups for room in group["rooms"]]
    for room in chores["lamp_rooms"] + rooms_of_things:
        if room not in chores["rooms"]:
            raise ValueError(f"{room!r} is not one of the rooms")

    usual_places = [kind for group in groups for kind in group["usual"]]
    for kind in chores["closing"] + usual_places:
        if kind not in places:
            raise ValueError(f"no room has a {kind!r}")

    # One of the two may be the chore's destination, and the generator needs another.
    for room, kinds in chores["rooms"].items():
        furniture = set(kinds).difference(*APPLIANCES.values())
        containers = furniture.intersection(chores["closing"])
        surfaces = furniture - containers
        if len(containers) < 2 or len(surfaces) < 2:
            raise ValueError(f"the {room} needs two kinds of place that close and two that do not, appliances aside")


def _check_cooking(cooking: CookingFile) -> None:
    if "Kitchen" not in cooking["rooms"]:
        raise ValueError("there must be a Kitchen")
    require_distinct([*all_splits(cooking["foods"]), *cooking["clutter"], *cooking["doors"], *_RESERVED])
    for room in cooking["rooms"].values():
        require_distinct([*room["surfaces"], *room["containers"], *_RESERVED])


def _check_obstacles(obstacles: dict[str, list[str]]) -> None:
    require_distinct(all_splits(obstacles))
    for obstacle, wordings in obstacles.items():
        is_passing = obstacle == "jammed"
        for wording in wordings:
            # The rules promise that these two words tell a passing obstacle from a lasting one.
            says_try_again = "try again" in wording.lower()
            if says_try_again != is_passing:
                raise ValueError(f"passing jams, and no others, say 'try again': {wording!r}")


def validate_folder(folder: Path) -> None:
    """Raise `InputError`, naming the file and the cause, unless every task can be generated from this content."""
    validate(folder / "names.yaml", NamesFile)
    validate(folder / "chores.yaml", Annotated[ChoresFile, checked_by(_check_chores)])
    validate(folder / "cooking.yaml", Annotated[CookingFile, checked_by(_check_cooking)])
    validate(folder / "troubles.yaml", Annotated[ObstaclesFile, checked_by(_check_obstacles)])
    for (split, task), things in HouseWords(folder).requested.items():
        if not things:
            raise InputError(f"{folder / 'chores.yaml'}: no {split} thing has a room where the task {task} can be done")
