"""Runs the token classifiers behind `opf` and `hf`: text to tokens, tokens to logits, and logits to spans.

A gate needs every token of a document to be read, and the same spans on every run. So this package does its
own batching and decoding, and leaves only the model itself to transformers.

1. `options` reads the config.
2. `checkpoint` finds the model's files, and `loading` loads the model and its tokenizer.
3. `network` runs the model over documents of any length. `packed` does that faster for Privacy Filter, with
   `band` and `experts`. `products` chooses the matrix product for both.
4. `decoding` turns the scores of the tokens into spans.

`detector` puts these parts together and drives them.

A *checkpoint* is a folder with a model's config, weights and tokenizer. A *tag* is a class such as B-PER. A
*window* is a stretch of a document's tokens that the model reads at once, and the *budget* is the number of
tokens in one forward pass. A *bias* is a score that Viterbi adds to one kind of step between tags.
"""
