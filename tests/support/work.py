"""Measures work without a clock."""

import cProfile
import pstats


def calls_made_by(function, *arguments):
    """How many function calls it takes, built-in ones included."""
    profile = cProfile.Profile()
    profile.runcall(function, *arguments)
    return pstats.Stats(profile).total_calls
