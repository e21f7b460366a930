r"""Makes probes: made-up texts that show what the detector under test masks.

The problem
-----------

A corpus notices a leak only if it happens to hold a value that leaks. If someone narrows `\d{5,6}` to
`\d{6}`, and no document has five digits there, the build stays green. So this package makes texts from the
detector itself. It looks for a set of texts such that nearly any edit that makes the detector mask less
uncovers a letter or a digit in one of them. The gate stores those texts, and replays them in each run.

The search runs only at recording. It has a budget of calls, and the same detector gives the same probes.

The steps
---------

`discovery.find_patterns` does the first two steps, and `making.make_probes` the rest.

1. Find the detector's regular expressions, by watching it run (`tracing`) and by following all that it can
   reach (`discovery`).
2. Parse each one (`parsing`) into a tree (`tree`), and hide whatever in it does not stand in source code
   (`written`, `patterns`).
3. For each pattern, draw values from its tree (`drawing`) until the detector masks some (`examples`).
4. Put several of those values in one text, to test the code that runs the pattern (`neighbours`).
5. For each goal of the pattern, draw texts that aim at it (`covering`). Match each text with and without the
   goal (`matching`), and keep the one that needs it most clearly (`proofs`).
6. Look for matches that the detector refuses, and keep the masked values next to them (`neighbours`).
7. If the detector is searched as a black box, try well-known values (`seeds`, `exploring`), and make small
   changes to those that it masks (`varying`).

A guard that hides a value for the key that it stands under gets a search of its own, in `names`.

From step 3 on, each text reaches the detector through `asking`, which counts the calls and survives hangs.
`trials` tests a drawn text against the pattern and the detector, `surroundings` lists what may stand beside a
value, and `jobs` ranks the work on a black box's values. `results` holds what comes out. The package `loaded`
and the module `holes` keep private text out of it.

An example
----------

A detector masks `\bEMP-\d{5,6}\b`. Among the goals of that pattern are "five digits", "six digits", "a digit
may be a 7" and "a comma may follow". Aiming at the first, the search might draw:

    see EMP-40917, x

The detector masks `EMP-40917`. The search matches the text again with five digits forbidden, and now nothing
matches. So the text needs that goal, and becomes its probe. It needs the 7 and the comma as well, so the one
probe serves those goals too. If the pattern is later narrowed to `\d{6}`, this probe leaks.

Terms
-----

- A *value* is the part of a text that should be masked, and its *surroundings* are what stands on each side
  of it. A *context word* is one that the detector wants to see near a value, such as "passport".
- A *goal* is one thing that a pattern allows: an alternative, a count, a member of a class, the other letter
  case, or certain surroundings.
- To *draw* is to make a random value that a pattern should match.
- The *origin* of a probe is the name of its pattern, or the label under which a black box masked it.
- A *black box* is a detector that is searched by its answers alone, as when no pattern of it can be read.
- A match is *refused* if the pattern matches it and the detector leaves it unmasked, as for a bad checksum.
- A *blind spot* is an ordinary way to write a masked value in which it leaks.
- A *recognizer* is one of the objects of which Presidio is made. It may hold several patterns.
- A *seed* is a public or made-up value from which a search starts.
- Text is *written* if it stands in the detector's source code, and *loaded* if it came from anywhere else, as
  a deny list does. Probes are committed and printed, so they repeat only what is written. A *reference* is a
  probe that has holes in place of loaded characters.
"""
