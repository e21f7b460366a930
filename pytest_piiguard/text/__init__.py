"""Provides the operations on text that every layer needs.

Scoring, the detectors and the leak tests must agree on what a letter is, and on when two spellings are the
same value. So each such rule is written here once. The modules can be read in any order:

- `characters` tells letters, marks, digits and punctuation apart, and gives the shape of a text.
- `folding` reduces the many spellings of a text to one, and splits a text into words.
- `escapes` reads text that is written with the escapes of HTML, URLs, JSON or `repr`.
- `offsets` joins and subtracts ranges, and converts other programs' offsets to code points.
- `printing` makes text safe to print, and words counts, lists, commands and paths.
- `progress` draws the progress bar.

A *mark* is an accent or a vowel sign that combines with the letter before it. The *shape* of a text keeps
only the kind of each letter and digit, as "Aaa 99" does of "Ann 42".
"""
