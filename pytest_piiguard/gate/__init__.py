"""Decides, without pytest, whether a detector has got worse.

The steps
---------

1. `corpora` chooses corpora and languages from the flags, the config and the baseline's manifest. `plan` then
   asks each check in `checks/` which items it has in those. `quick` may cut the corpora down to a tenth.
2. `runner` takes each unit through the detector, once. For documents with gold values `detection` does that.
   `pinned/` replays text that has none, `records/` the user's payloads, and `limits` times long input.
   `cache` skips what is known, unless `dependencies` finds that a file of the detector's has changed.
   `asking` makes the calls, and `sharing` says how other processes can take a part of them.
   `containers` finds out which of Python's containers a guard accepts.
3. The item's check measures its faults and figures in what the detector answered.
4. `floors` holds the figures against the config, and `verdict` holds the faults against the baseline.
   `refusal` explains why a first recording that protects nothing is not written.

What comes out is data: the result of each item (`items`), and its documents in a form that is safe to show
(`evidence`). The `report` package puts that into words, and the plugin writes the baselines.

Terms
-----

- An *item* is one test, such as the PESELs of `core` in Polish. The items of one corpus and language form a
  *unit*.
- A *check* is one sort of item, such as the false alarms, or a *cell*: the gold values of one entity.
- A *fault* is one thing that went wrong, such as a leak or a false alarm. A *loss* is a fault that the
  baseline does not excuse. *Figures* are an item's counts and rates.
- A *floor* is a configured limit on a rate. For false alarms it is an upper one.
- Text is *pinned* if what was masked in it at the recording must stay masked.
- A *frozen* corpus ships with the package, and each of its versions always has the same documents.
- A *carrier* is the structure in which a text reaches the detector, such as chat messages or a stream, and a
  *layout* is one way to put the text into it. The setting `takes` names the carrier.
- A *guard* is a detector as an application uses it. It may give spans or redacted text, or be a *blocker*,
  which refuses a whole text.
"""
