"""The engine behind `opf` and `hf`: text to tokens, tokens to logits, logits to spans.

`assembly` builds a `detector` from a `network` (`packed` for Privacy Filter, else `padded`) and a decoder.
"""
