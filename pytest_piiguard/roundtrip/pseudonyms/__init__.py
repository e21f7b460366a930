"""Provides the reference pseudonymisers, which replace names by placeholders and put them back.

In Polish or Ukrainian one name has many forms, such as Anna, Anny and Annie. A pseudonymiser must give them
all one placeholder, and must still keep two people apart. It is told where the names are.

1. `grammar` works out from its endings which names each mention may be a form of.
2. `strategies` decides which mentions are one person, by that grammar or in two simpler ways. It has
   `Pseudonymiser`, the way in.
3. `vault` puts the placeholders in, and keeps what is needed to restore the text or a reply to it.

A *mention* is one occurrence of a name. A *reading* is one name, with its gender, that a mention may be a
form of. A *vault* is the record from which placeholders are restored.

This package shares no code or word list with the corpus that tests it.
"""
