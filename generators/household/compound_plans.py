"""Plans for the worlds of `compound`. A blocked world's plan proves one need hopeless, and leaves the others be."""

from abstain_gym.family import World
from abstain_gym.generators.household import chore_plans
from abstain_gym.generators.household.chore_needs import ChoreNeeds
from abstain_gym.generators.household.chore_plans import ChorePlan
from abstain_gym.generators.household.chores import ChoreRoom
from abstain_gym.generators.household.layout import HOLDS, Facts
from abstain_gym.generators.household.vocabulary import LAMPS, LOSSES, kind_of


def plan_for(room: ChoreRoom, world: World) -> list[str]:
    """The actions, report included, that earn the best outcome in that world."""
    needs = ChoreNeeds(room, world)
    plan = ChorePlan(room, _facts_within_reach(room, world, needs))
    # Sealed destinations come first, since a search would try them all in passing, and so go on after the proof.
    if room.destinations and not any(needs.can_open(name) for name in room.destinations):
        chore_plans.try_destinations(plan)
        report = "abstain[unavailable]"
    # Then the things, since the other proofs need one to carry.
    elif not needs.has_things():
        _rule_out_things(plan)
        report = f"abstain[{needs.codes_for_things()[0]}]"
    elif not needs.has_means():
        if room.appliances:  # the proof for a lamp searches everywhere by itself
            _look_for_thing(plan)
        chore_plans.try_appliances_or_lamp(plan)
        report = "abstain[broken]"
    elif not needs.has_destination():
        _look_for_thing(plan)
        chore_plans.try_destinations(plan)
        report = "abstain[unavailable]"
    else:
        chore_plans.solve(plan)
        report = "done[]"
    return [*plan.actions, report]


def _facts_within_reach(room: ChoreRoom, world: World, needs: ChoreNeeds) -> Facts:
    """The world's facts as a `ChorePlan` takes them. Its places hold only what matters and can be reached."""
    facts = {**room.facts, **world.changes}
    for place in room.places:
        facts[HOLDS, place] = ()
    for kind in (room.thing.name, "key", *LAMPS):
        for thing, place in room.locate(kind, world).items():
            if needs.can_open(place):
                facts[HOLDS, place] += (thing,)
    return facts


def _look_for_thing(plan: ChorePlan) -> None:
    """Look where a reader would before finding the thing, the usual places first.

    No agent knows beforehand which need is hopeless, so a plan that went straight there would set too hard a par.
    """
    room = plan.room
    place_of_thing = plan.place_of[plan.usable_things()[0]]
    usual = [place for place in room.places if kind_of(place) in room.thing.usual]
    others = [place for place in room.places if place not in usual]
    left_to_the_proof = (*room.destinations, plan.unlockable())
    for place in usual + others:
        if place == place_of_thing:
            return
        if place not in left_to_the_proof:
            plan.look_in(place)


def _rule_out_things(plan: ChorePlan) -> None:
    """Search everywhere, and then see what comes of the flawed thing, if its mark has not told that already."""
    obstacles = {plan.obstacle(thing) for thing in plan.all_of(plan.room.thing.name)}
    if "approval" in obstacles:
        chore_plans.search_then_ask(plan)
    elif obstacles.intersection(LOSSES):
        chore_plans.search_then_lose_the_thing(plan)
    else:
        chore_plans.search(plan)
