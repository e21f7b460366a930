"""Makes the `stress` corpus, which puts the values of another corpus into harder spellings and surroundings.

A detector that finds a value in a plain sentence may miss it with other separators, next to a bracket, inside
JSON or deep in a long text. This package tries every entity in each such way, and tags each value with what
was done to it, so that a failure points to its cause.

1. `material` cuts the source documents into values with their surroundings, and gathers their clean words.
2. `values` has the steps that respell a value or put it into structured text, and `surroundings` has those
   that change what stands around it.
3. `generation` crosses every entity with those steps, and assembles the documents. Its `stress` and
   `stress_pack` are the way in.

These terms are used throughout:

- A *piece* is a gold value, a hard negative or some clean text.
- An *excerpt* is one value with the pieces before and after it.
- A *step* turns an excerpt into another, and a *recipe* is a list of steps.
- A *case* is a few recipes. For each entity it gives one document, with a line for each recipe.
- A *family* is a group of cases, such as "spelling".

`docs/reference/stress.md` describes the corpus and its tags.
"""
