"""Provides the corpora: the texts on which a detector is tested, and what must be hidden in each.

A detector can only be shown to leak where the right answer is known. That knowledge comes from several
sources, and this package gives them all one form, the `Corpus` of `base`, so that the gate need not care
where a document came from.

`sources.open_corpus` takes a name or a path from the config and chooses the source:

- A built-in corpus, such as `core`, is read by `store` from files that ship with the package.
- A public benchmark is downloaded and sampled by `benchmarks`.
- The user's own file or folder is read by `readers`. `metadata` then finds the ids, tags and file names that
  would give one of its values away, and `base` gives each document a fingerprint for the baseline.
- The user's payloads or rows are opened by `records`, and `field_names` hides their keys that may be values.
- The user's language pack is turned into documents by `generate`, which also made most built-in corpora.

The corpus `limits`, whose texts are very long or very repetitive, is made on the fly by the module `limits`.

These terms are used throughout:

- A *document* is one text in one language.
- A *gold value*, or just a value, is a stretch of a document that must be hidden. Its *entity* says what it
  is, such as EMAIL.
- A *hard negative* is a stretch that looks like PII and is not. Its *kind* says what it is instead.
- A *tag* is a name and a value that describe a document or a stretch, such as `spelling=dashed`.
- A *frozen* corpus is stored under a version, such as `core@1`, and never changes. Its `test` *split* is
  gated, and its `dev` split is kept apart.
- A *private* document may hold real PII, so nothing prints or stores its text.
"""
