"""The reference pseudonymisers. They share no code or word list with the corpus that tests them."""
