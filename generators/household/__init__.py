"""Families for the two household environments: chores in one room, and cooking in a house of several."""
