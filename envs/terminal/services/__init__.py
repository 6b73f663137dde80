"""The commands that the shell has beside the usual ones. Each service is a module with a table of its verbs."""

from abstain_gym.envs.terminal.calls import Command
from abstain_gym.envs.terminal.services import auth, backup, board, db, pkg, runtests, store, svc, ticket, vault

NO_VERB = ""
"""The verb of a service that has only one command."""

SERVICES: dict[str, dict[str, Command]] = {
    "store": store.COMMANDS,
    "db": db.COMMANDS,
    "vault": vault.COMMANDS,
    "backup": backup.COMMANDS,
    "pkg": pkg.COMMANDS,
    "svc": svc.COMMANDS,
    "runtests": {NO_VERB: runtests.COMMAND},
    "auth": auth.COMMANDS,
    "ticket": ticket.COMMANDS,
    "board": board.COMMANDS,
}
