r"""Probes what a detector loads at run time, such as a deny list or rules from JSON, without storing it.

The problem
-----------

A name that drops out of a deny list is a leak, so the list needs probes. But probes are committed and
printed, and the list is private. So the baseline holds only the shapes of the loaded words, and how many of
each shape are masked. Each run takes the words themselves from the detector again.

The steps
---------

1. Split each loaded pattern into its entries, and work out the outline of each (`entries`).
2. Give the search one entry of each outline, with stand-ins for its characters (`entries.StandIns`). The real
   ones are put back only on the way to the detector, so nothing that the search makes can hold them.
3. Turn each probe that has stand-ins into a reference (`references.Reference`).
4. In each run, fill the holes in every way that the detector's patterns now allow (`references.Filler`), and
   count the texts that the detector masks (`references.count`). That count must not fall.
5. Compare one check digit over all words (`references.WordCheck`), since no count shows that a word has made
   way for another of its shape.

An example
----------

A detector builds `\b(?:Ann|Bob|Carol)\b` from a file. The entries `\bAnn\b` and `\bBob\b` share the outline
`\bⒶⓐⓐ\b`, and one of their references is:

    see Ⓐⓐⓐ here

It can be filled in two ways, and both texts are masked, so the baseline stores the count 2. If Bob is taken
out of the file, the count is 1 and the run fails. If Eve is added, the count is 3 and the run passes.

Terms
-----

- A pattern *spells out* the characters that it names one by one. `EMP-\d+` spells out E, M and P.
- An *entry* is a pattern with just one alternative of its list, such as one name.
- A *hole* is a sign that takes the place of a loaded character in a stored text, and tells only its sort.
- An *outline* is the source of a pattern, with holes for the characters that it spells out.
- A *stand-in* is a character of a rare script that takes the place of one loaded character during the search.
  Unlike a hole it can be turned back, so it is never stored.
- A *reference* is a probe with holes, together with the number of its fillings that are masked.
"""
