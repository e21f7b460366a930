"""Says what the tags of the built-in corpora and of the carriers mean, for the HTML page."""

from ..config.floors import Tag

OF_CORPORA = {
    "after": "what comes right after the value",
    "after_case": "the letter case of the word after the value",
    "after_length": "the length of the word after the value",
    "after_mark": "the punctuation mark or symbol right after the value",
    "article": "the Italian article before the value",
    "before": "what comes right before the value",
    "before_mark": "the punctuation mark or symbol right before the value",
    "body": "the public body whose page it is",
    "born": "the time of birth that the value gives or encodes",
    "calendar": "the calendar that the date is in",
    "case": "the grammatical case of the name",
    "category": "what the identifier or the field is for",
    "characters": "what is unusual in the characters of the value",
    "checksum": "the entity whose checksum the hard negative passes",
    "container": "the format around the value, such as JSON or a log line",
    "context": "whether a nearby word says what the value is",
    "copies": "how many times the value stands in the text",
    "country": "the country that the value belongs to",
    "depth": "how deeply the value is nested",
    "diacritics": "what became of the accents",
    "digits": "how many digits the value has",
    "domain": "what the document is about",
    "ending": "the kind of letter that the name ends with",
    "encoding": "how the value is encoded",
    "era": "the period that the date lies in",
    "family": "which kind of stress the document applies",
    "form": "which of its entity's forms the value has",
    "format": "whether the account number is an IBAN or national",
    "forms": "whether a person is always called by the whole name",
    "gender": "the grammatical gender of the name",
    "genre": "the kind of document, such as an e-mail or a ticket",
    "group": "the group of entities that the value belongs to",
    "groups": "the sizes of the groups of digits",
    "input": "which kind of extreme text it is",
    "invisible": "the invisible character inside the value",
    "length": "the document is thousands of characters long",
    "letter_case": "the value is all in lower case or in capitals",
    "line": "the kind of telephone line",
    "line_break": "a line break falls inside the value",
    "mention": "how the value is mentioned once more",
    "name": "the name of the field that holds the value",
    "name_kind": "how common the name is, and where",
    "network": "the scheme of the payment card",
    "numerals": "the script of the digits",
    "of": "the entity that the hard negative resembles",
    "onset": "whether the name starts with a vowel",
    "past": "how many characters into a long text the value lies, at least",
    "people": "how many people the document names",
    "place": "where the named value stands, such as in a dict or a query string",
    "position": "where in the text the value stands",
    "postcode": "whether the address has a postcode",
    "range": "the value is rare but valid",
    "relation": "how the people in the document are related",
    "run": "what is repeated before the values",
    "separator": "the unusual character between the groups",
    "size": "the characters in the text",
    "source": "the address of the page",
    "spelling": "how the value or the name of its field is written",
    "start": "what the number starts with",
    "style": "the convention by which the value is laid out",
    "surname": "the kind of surname in the name",
    "times": "how often it is repeated",
    "title": "whether a title, such as Mr or Dr, stands before the name",
    "unusual": "what is unusual in the spelling",
    "value": "the type of the field's value",
    "variant": "which variant of the entity or the place it is",
    "width": "the value is in full-width characters",
    "year": "the span of years that the date lies in",
}
OF_CARRIERS = {
    "api": "the API that the client of the gateway speaks",
    "call": "which tool call of the message holds the text",
    "chunks": "how the stream is cut: into so many characters, or by a rule",
    "column": "the name of the column that holds the text",
    "container": "the container of Python's that holds the text, such as a tuple",
    "cut": "whether a chunk ends inside the value",
    "depth": "how deeply the text is nested",
    "ending": "whether the stream ends early, right after a value",
    "escapes": "which characters the JSON string escapes",
    "field": "the name of the field that holds the text",
    "form": "the shape in which the text stands in its place",
    "index": "the text's position in its list, or the sort of a table's index",
    "level": "the level of the log record",
    "nulls": "whether the table has empty cells",
    "part": "which content part holds the text",
    "place": "where in the payload the text travels",
    "result": "what was wrong with the guard's result",
    "role": "the role of the message",
    "row": "which rows of the table hold the text",
    "set": "whether the text is given when the span starts, or later",
    "side": "whether the text is in the request or in the reply",
    "streamed": "whether the reply is a stream",
    "turn": "where in the conversation the message stands",
    "type": "the type of the column",
}
_OF_PINS = {
    "field": "the field of the records that holds the value",
    "names": "the detector's list or pattern that the field's name is from",
    "label": "what the detector called the value when it was recorded",
    "pattern": "the detector's pattern that the probe was made from",
}
_OF_ANY = {
    "corpus": "the corpus of the document",
    "language": "the language of the document",
}
_OF_VALUES = {
    ("context", "bare"): "no nearby word says what the value is",
    ("context", "cue"): "a nearby word says what the value is",
    ("context", "key"): "the name of a field says what the value is",
    ("form", "full"): "the name has a given name and a surname",
    ("form", "first"): "a given name stands alone",
    ("form", "last"): "a surname stands alone",
    ("form", "password"): "the secret is a password",
    ("form", "token"): "the secret is a key or a token",
    ("form", "iban"): "the account number is an IBAN",
    ("form", "nrb"): "the account number is a Polish one without its country code",
    ("title", "no"): "no title, such as Mr or Dr, stands before the name",
    ("title", "yes"): "a title, such as Mr or Dr, stands before the name",
    ("spelling", "plain"): "the value is written in its plainest form",
    ("spelling", "grouped"): "the value is written in groups",
    ("postcode", "yes"): "the address has a postcode",
}


class Glossary:
    """Gives the meanings that hold in one corpus.

    The tags of a user's own corpus mean what the user says, so they do not get the built-in corpora's
    meanings.
    """

    def __init__(self, is_built_in: bool, is_carried: bool, is_pinned: bool) -> None:
        self._of_values = _OF_VALUES if is_built_in else {}
        self._of_names = _OF_ANY | (OF_CORPORA if is_built_in else {}) | (_OF_PINS if is_pinned else {})
        for name, meaning in OF_CARRIERS.items() if is_carried else ():
            own = self._of_names.get(name)
            self._of_names[name] = f"{meaning}; or {own}" if own else meaning

    def of_name(self, name: str) -> str:
        """Returns the meaning of a tag's name, or "" if it is not known."""
        return self._of_names.get(name, "")

    def of_tag(self, tag: Tag) -> str:
        """Returns the meaning of a tag with this value, or else that of its name."""
        name, _ = tag
        return self._of_values.get(tag) or self.of_name(name)
