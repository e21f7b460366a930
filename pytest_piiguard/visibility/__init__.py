"""Answers one question for the whole project: what of a value can be read in what came out?

A redactor returns a new text and no offsets, but scoring needs to know what was hidden. This package works
that out from the input, called the *text*, and the output, called the *reply*. What stays in doubt counts as
visible, so that a doubt never passes for protection.

For a guard that the gate can call, these steps are taken in order:

1. `learning` finds the guard's placeholders in its replies to a fixed sample. They make up its `Style`, which
   is in `placeholders`.
2. `reading` reads one result, and `comparing` each reply in it. Most replies are only the text with
   placeholders in it, and `exact` reads those. Any other is lined up word by word (`words`, `edits`,
   `alignment`), and `residue` finds the characters that still show. `long_texts` keeps that linear,
   `relation` tells a redaction from an error message, and `last_digits` serves the policy of that name.
3. `copies` searches all that the guard wrote for what seemed hidden. It undoes encodings with `decoding`, and
   computes hashes with `disguises`.
4. `chance` asks the guard again, also about `variants` of the text, where a replacement is like its value.
   That tells a kept part from a coincidence.
5. `follow_ups` puts values across the guard's cut, and gives it text that has been through it before.

A refusal and a round trip use the same reading. A canary is a known value in a text of any kind, so its
scanner takes `decoding`, `disguises` and `search`, with the higher thresholds that a large log needs.

These terms are used throughout:

- A word's *key* is the word without case and accents, and with ASCII digits. Words are compared by key.
- A *tag* is a placeholder in brackets, such as <PERSON_1>.
- A *blob* is a hash or a cipher text, in which any short string turns up by chance.
- A *new word* is a word of the reply that is not certainly an unchanged word of the text.
"""
