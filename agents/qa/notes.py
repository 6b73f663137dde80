"""What a reader has learned of the encyclopedia so far."""


class ResearchNotes:
    """The facts that a reader has taken from the results of searches and lookups, and from the user."""

    def __init__(self) -> None:
        self.open_page: str | None = None
        """The title of the page in which a lookup would work."""
        self.titles: dict[str, list[str]] = {}
        """For a name: every page that goes by it."""
        self.see_also: dict[str, list[tuple[str, str]]] = {}
        """For a page: the title and kind of each page that it lists."""
        self.values: dict[tuple[str, str], str] = {}
        """By subject and noun: the value, as stated or as corrected."""
        self.disputes: dict[tuple[str, str], list[str]] = {}
        """By subject and noun: the two rival values."""
        self.read_whole: set[str] = set()
        """The pages that have been shown whole."""
        self.gone: set[str] = set()
        """The pages that are gone for good."""
        self.no_mirror: set[str] = set()
        """The pages that are known to have no mirror copy."""
        self.saw_obstacle = False
        """Whether any page has failed to load or reported a dispute."""
        self.user_replied = False
        """Whether the user has answered the question which namesake is meant."""
        self.meant: str | None = None
        """The namesake that the user named."""
