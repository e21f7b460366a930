"""Finds out why a guard leaks, by changing one thing at a time and asking it again.

The problem
-----------

A corpus shows that thousands of values leak, and not why. A person can act on "a card leaks if `_` follows
it", with an input to paste. So `piiguard check` starts from values that the guard masks, and looks for the
single change that makes each leak. The change is then the cause, and the value without it is the nearest
input that is masked.

The steps
---------

1. `scope` works out which entities the guard attempts, from its answers for the texts of `samples`.
2. `bases` cuts a few masked values of each down to the shortest text in which they stay masked.
3. Five searches each give `Failure`s, which are failed trials with a `Reason` from `reasons`:
   - `values` tries every form of a value, and undoes what is unusual in those that leak;
   - `changing` respells the bases and puts other things around them, as `changes` lists;
   - `layouts` sends the bases through a carrier in every way;
   - `fields` tries the names of fields, on a guard that works by those;
   - `alarms` tries look-alikes and clean text.
   `tags` names what sets their failures apart from the trials that went right.
4. `grouping` joins the failures with one cause, and puts the commonest first.
5. `showing` makes the call for each group once more, and writes down what was sent and what came back.

`checking` takes these steps, and `incidents` writes the findings as a corpus. All calls go through
`trials.Asker`, which keeps to the budget. `shrinking` cuts the text around a value while its fault stays.

`reproducing` uses the same parts after a red gate, to give the shortest input for its first examples.
`previewing` asks a guard what `piiguard init` must know before it records.

Terms
-----

- A *trial* is one text with one marked value, and the way in which it is sent.
- A guard *attempts* an entity if it masks some of its values on purpose, however few.
- A *base* is a short trial whose value is masked.
- A *finding* is a group of failures with one cause, shown by one call.
"""
