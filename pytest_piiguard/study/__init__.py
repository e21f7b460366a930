"""Answers the questions that come up around the gate, such as which detector or threshold to choose.

The gate says only whether a detector got worse. But its JSON report holds what the detector made of each
document, so much more can be worked out from it without running the detector again.

Each study backs one command. `cli` reads the arguments and the reports, and calls the study. That returns a
`Sheet` of tables (`report.sheets`) or plain text, which `cli` prints or writes. Nothing here prints.

- `piiguard compare` puts detectors side by side. `comparison` does the statistics, and `comparison_sheet`
  makes the tables.
- `piiguard thresholds` finds the score under which predictions are best dropped (`thresholds`).
- `piiguard floors` proposes floors just under a run's figures (`floors`).
- `piiguard diff` says what a change of the baselines means (`baseline_diff`).
- `piiguard fertility` measures how finely a tokenizer cuts each language (`fertility`).
- `piiguard curve` finds how many labelled documents a fine-tuned model needs (the package `curve`).
- `piiguard advise` says whether to fine-tune at all (`advice`).
"""
