"""Tells people what a run of the gate found: on the terminal, and as JSON, Markdown and HTML.

The problem
-----------

One edit to a detector can turn dozens of items red, with hundreds of faults among them. The reader needs to
know what got worse, what the faults have in common, and which command reproduces or accepts them. Every
output must give the same answer, also when it is made later from a JSON file. So a run is kept as typed data
and explained once, and each output only lays that explanation out.

The steps
---------

1. Gather the results of all items in a `Report` (`schema`). It can be written as JSON and read back
   (`files`), and the reports of shards can be joined (`merging`).
2. Explain each item (`explain`), in the words that suit its check (`wording`), with examples cut from its
   documents (`excerpts`).
3. Divide the run's losses into a few likely causes (`causes`), by the tags that set them apart from the
   values that held (`separation`).
4. Collect the explanations and the causes in one `Findings` (`findings`).
5. Lay them out. The terminal gets the messages of red items (`failure`) and the closing tables (`summary`). A
   pull request gets Markdown (`markdown`, `escaping`). A browser gets one page (`html`).

The page's templates and scripts are in `page/`. Its data comes from `run_view` and `item_views`, with rates
by tag from `breakdowns` and the meanings of tags from `glossary`.

`sheets` stands apart. It holds the plain tables in which `study` gives its results.

Terms
-----

- An item is *red* if it did not pass. A *cell* is the item of one entity in one corpus and language, and a
  *unit* is one corpus in one language.
- A *fault* is one thing that the detector got wrong, such as a leak or a false alarm.
- A *loss* is a fault that is worse than the baseline, and a *fix* is the opposite. A value has *held* if it
  has no fault.
- A *cause* is a set of losses that share an entity or a tag. The outputs call it a "group".
- The *evidence* of a unit is its documents, with what the detector made of each.
- A *shard* is a run of a part of the gate, such as one language.
"""
