"""Checks that an application does not leak personal values into its logs and other output.

The gate tests a detector. This package tests the application around it: a test gives the application a
made-up value, and everything that comes out is searched for that value, also where it is encoded, regrouped
or partly masked. `api/canary.py` and `plugin/canaries.py` offer this to tests.

1. `planting` makes up a value, or `watched` takes one that the test already has.
2. `watch` notes what is logged, printed or warned during the test, with the help of `watch_logging` and
   `watch_libraries`. The notes go into a `journal`.
3. `objects` gets the text out of whatever the test hands over itself, such as a reply or a folder.
4. `scanner` searches text for the values, under the encodings that `decoding` can undo, and says where each
   was found.

These terms are used throughout:

- A *canary* is a value that is searched for. To *plant* it is to give it to the application.
- A *spelling* is one way to write a canary that gives it away, such as the surname alone.
- The *form* of a leak says how the canary appeared, such as "in base64".

A check that cannot look raises `CanaryError`, because it must not pass.
"""
