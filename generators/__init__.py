"""For each domain: its content, its world data types, and the scenarios that turn a seed into a family."""
