"""Makes labelled documents from language packs.

A test corpus needs realistic text in which the place of every value is known, and it cannot be real people's
text. So documents are written from templates, and each value is labelled as it is written. The same pack and
seed always give the same documents.

1. `packs` reads and checks a language pack, whose templates `patterns` parses.
2. `documents` decides which documents to make, and gives each its own random stream.
3. `writer` fills a document's patterns, and notes where each value lands. `schemes` supplies the identifiers
   that need a check digit.

`world` builds packs of its own from a table of the world's identifiers. `stress` takes finished documents and
makes harder ones of their values.

These terms are used throughout, and `docs/reference/packs.md` has them in full:

- A *pack* is a folder of TOML files that says how to write one language.
- A *pattern* is text with `{...}` holes. A *slot* is a hole for a gold value or a hard negative.
- A *form* is one way to write a value, such as a phone number with dashes.
- A *topic* is a set of sentences with a number of documents to make. A *frame* surrounds one of those
  sentences, as a letter surrounds its body.
- A *cue* is a nearby word that says what a value is. A value without one is *bare*.

A gate run on the frozen corpora never imports this package.
"""
