"""Checking environments: the contract that each must keep, and the audit of labels, leaks and shortcuts."""
