"""Runs the corpus `limits`: one text at a time, under a time-out, and with a measure of growth."""
