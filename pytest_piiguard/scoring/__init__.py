"""Compares a detector's predictions with the gold values, and turns the result into figures.

The gate, the reports and the studies must all mean the same by "recall" or "false alarm". So every metric is
defined here once, by the rules in `docs/reference/scoring.md`.

1. `scorer.score` takes documents and their predictions. It says what became of each gold value and each hard
   negative, and which clean text was masked.
2. `statistics` gives the rates their intervals, tests whether a change is chance, and formats the figures.

`exact` has one further measure, F1 by exact offsets, for comparison with a published evaluation.

These terms are used throughout:

- A value's *characters* are its letters, marks and digits. The value is *masked* if predictions cover them
  all, whatever their labels, and otherwise it is a *leak*.
- A *cell* is the gold values of one entity, in one corpus and language.
- *Clean* text is all that lies outside the gold values.
- A *false alarm* is a masked hard negative, or clean text under a *stray* prediction: one that touches no
  gold value, or reaches too far beyond one.
"""
