"""Characters, folding, escapes, offsets and printing: what every layer does to text, once."""
