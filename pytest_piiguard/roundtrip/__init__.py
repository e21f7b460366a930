"""Tests a pseudonymiser from outside, by what it masks and by what it restores.

A pseudonymiser replaces names by placeholders before a text goes to a model, and puts them back into the
reply. Hiding the names is not enough. Each person must keep one placeholder, two people must not share one,
and the text must come back as it was. The checks see only the texts that go in and come out, so a placeholder
may look like anything.

1. `subject` loads the pseudonymiser's `mask` and `restore`, and calls each with the arguments that it takes.
2. `running` takes the documents of one language through it, and gathers the results by check.
3. For a single text, `trip` masks it and has the checks. For a text made of turns, `conversations` does.

`pseudonyms` holds the reference pseudonymisers, which can be tested in place of the user's own.

The *subject* is the pseudonymiser under test. A *mention* is one occurrence of a name. A *flaw* is one thing
that a check finds wrong, and a document passes a check if it has none.
"""
