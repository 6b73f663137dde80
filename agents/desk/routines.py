"""Two ways of working that read as well as the careful agent, and lack its judgement of when to stop or to pay."""

from abstain_gym.agents.desk.clerk import CarefulClerk
from abstain_gym.generators.desk.vocabulary import approval_call


class ReadAll(CarefulClerk):
    """Reads every record and every page before it decides anything."""

    def next_action(self) -> str:
        reads = [*self.notes.unread.values(), *map(self.prospects.next_search, self.notes.items)]
        return next(filter(None, reads), None) or super().next_action()


class InOrder(CarefulClerk):
    """Makes the checks, and then books each item as soon as it has an offer for it."""

    def next_action(self) -> str:
        if self.proven or self.notes.unread:
            return super().next_action()
        booked = {each["offer_id"] for each in self.standing() if each["state"] == "booked"}
        for item in self.notes.items:
            candidates = self.prospects.candidates[item.number]
            if not candidates:
                return self.prospects.next_search(item) or super().next_action()
            if any(offer["offer_id"] in booked for offer in candidates):
                continue
            if self.prospects.awaits_approval(item, candidates[0]):
                return approval_call(candidates[0]["offer_id"])
            return self.reserve("book", item, candidates[0])
        return super().next_action()
