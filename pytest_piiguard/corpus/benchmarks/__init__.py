"""Opens public benchmarks, such as CoNLL or Nemotron, as corpora.

Their rows are never shipped with the package. They are downloaded, or read from the user's own copy. The data
sets are large, differ in layout and labels, and have known faults, so opening one takes these steps:

1. `benchmark` reads what is known of the data set from `catalog/NAME.toml`, and finds its files.
2. `layouts` lists the rows of a file, and can turn each into a text with labelled ranges.
3. `loading` draws a repeatable sample of the rows, maps their labels to our entities, and notes their faults.
   Its `open_benchmark` is the way in.

A *layout* is the way in which a file stores texts and labels. The *cap* is the most documents that are drawn
for a language, and the *seed* decides which. A *revision* is a commit of the data set on the Hugging Face
Hub.
"""
