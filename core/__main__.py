"""`python -m abstain_gym` is the `abstain` command."""

import pkgutil

if __name__ == "__main__":
    pkgutil.resolve_name("abstain_gym.cli:main")()
