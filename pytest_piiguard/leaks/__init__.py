"""Checks on an application: made-up values, the canaries, are planted and then sought in its output."""
