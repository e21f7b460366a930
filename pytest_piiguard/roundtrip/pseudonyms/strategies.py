"""Decides which mentions are one person, and so get one placeholder.

There are three strategies. `exact` compares the spelling, `lemma` compares spaCy's lemmas, and `inflected`
compares the readings that `grammar` finds. In doubt `inflected` keeps mentions apart, since a merge would put
words in another's mouth. `Pseudonymiser` masks and restores with any of them.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from typing import Any

from ...detectors.presidio.plan import BLANK, is_installed, largest
from ...errors import ConfigError, DetectorError, suggest
from ...model import Range, language_code
from .grammar import GRAMMARS, INITIAL, Lexeme, Mention, NameReading, read_mention
from .vault import Vault, hide


class Pseudonymiser:
    """Replaces the names that it is shown by <PERSON_1>, <PERSON_2> and so on. It finds none by itself.

    >>> masked, vault = Pseudonymiser().mask("Anna pisze do Anny.", [(0, 4), (14, 18)], "pl")
    >>> masked, Pseudonymiser().restore(masked, vault)
    ('<PERSON_1> pisze do <PERSON_1>.', 'Anna pisze do Anny.')
    """

    def __init__(self, strategy: str = "inflected") -> None:
        if strategy not in STRATEGIES:
            raise ConfigError(f"unknown strategy {strategy!r}; {suggest(strategy, STRATEGIES)}")
        self.strategy = strategy

    def mask(
        self, text: str, spans: Iterable[Sequence[Any]], language: str, vault: Vault | None = None
    ) -> tuple[str, Vault]:
        """Replaces the names in a text by placeholders.

        A span starts with (start, end). Spans that overlap are one mention.

        In a conversation, pass the vault of the turn before. It is left as it is, and a new one is returned.

        >>> _, vault = Pseudonymiser().mask("Anna pisze.", [(0, 4)], "pl")
        >>> Pseudonymiser().mask("Jan dzwoni do Anny.", [(0, 3), (14, 18)], "pl", vault)[0]
        '<PERSON_2> dzwoni do <PERSON_1>.'
        """
        earlier, ranges = vault or Vault("", ""), _merged_spans(text, spans)
        shift = len(earlier.history)
        mentions = [(one.start, one.end) for one in earlier.hidden]
        mentions += [(start + shift, end + shift) for start, end in ranges]
        people = STRATEGIES[self.strategy](earlier.history + text, mentions, language_code(language))
        vault = hide(text, ranges, people, earlier)
        return vault.masked, vault

    def restore(self, text: str, vault: Vault) -> str:
        """Puts the names back into the masked text, or into a reply that uses its placeholders."""
        return vault.restore(text)

    def versions(self, language: str) -> dict[str, str]:
        """Returns the name and version of the spaCy model, if the strategy uses one."""
        if self.strategy != "lemma":
            return {}
        return {"model": "{lang}_{name} {version}".format_map(_spacy_pipeline(language).meta)}


def _merged_spans(text: str, spans: Iterable[Sequence[Any]]) -> list[Range]:
    """Returns the spans in order, with those that overlap merged. A span outside the text is an error."""
    joined: list[Range] = []
    for start, end in sorted((span[0], span[1]) for span in spans):
        if not 0 <= start < end <= len(text):
            raise ConfigError(f"the span {start}-{end} is no part of a text of {len(text)} code points")
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _exact(text: str, spans: Sequence[Range], language: str) -> Sequence[Hashable]:
    """Identifies each mention by its spelling."""
    return [text[start:end] for start, end in spans]


def _lemma(text: str, spans: Sequence[Range], language: str) -> Sequence[Hashable]:
    """Identifies each mention by the lemmas that spaCy gives its words."""
    parsed = _spacy_pipeline(language)(text)
    found = (parsed.char_span(start, end, alignment_mode="expand") for start, end in spans)
    return [tuple(token.lemma_.lower() for token in tokens or ()) for tokens in found]


def _inflected(text: str, spans: Sequence[Range], language: str) -> Sequence[Hashable]:
    """Identifies each mention by the person that its endings link it to."""
    if language not in GRAMMARS:
        raise ConfigError(f"inflected has no grammar for {language!r}; {suggest(language, GRAMMARS)}")
    return link_mentions([read_mention(text, span, GRAMMARS[language]) for span in spans])


STRATEGIES: dict[str, Callable[[str, Sequence[Range], str], Sequence[Hashable]]] = {
    "exact": _exact,
    "lemma": _lemma,
    "inflected": _inflected,
}
"""Each strategy returns one value for each mention. Mentions with equal values are one person."""


@cache
def _spacy_pipeline(language: str) -> Any:
    """Loads the largest installed spaCy model of a language, or says how to install one."""
    model = largest(language)
    if model == BLANK:
        raise DetectorError(f"lemma needs a spaCy model, and spaCy publishes none for {language!r}")
    if not is_installed(model):
        raise DetectorError(
            f"lemma needs a spaCy model\nto install: pip install spacy && python -m spacy download {model}"
        )
    import spacy

    return spacy.load(model, exclude=["parser", "ner"])


def link_mentions(mentions: Sequence[Mention]) -> list[int]:
    """Returns the number of each mention's person.

    The fullest and clearest mentions come first. Each joins the one person that it fits, or starts a new one
    if it fits none. A mention that fits several is tried again at the end, and stands alone if it is still in
    doubt.
    """
    people: list[Mention] = []
    by_word: defaultdict[Lexeme, set[int]] = defaultdict(set)
    numbers: dict[Mention, int] = {}

    def place(mention: Mention) -> bool:
        near = {one for reading in mention.readings for word in reading.words for one in by_word[word]}
        fits = {one: left for one in near if (left := _narrowed(people[one], mention))}
        if len(fits) == 1:
            [(numbers[mention], left)] = fits.items()
            people[numbers[mention]] = left
        elif not fits:
            numbers[mention] = len(people)
            for word in {word for reading in mention.readings for word in reading.words}:
                by_word[word].add(len(people))
            people.append(mention)
        return mention in numbers

    doubtful = [mention for mention in sorted(dict.fromkeys(mentions), key=_rank) if not place(mention)]
    for mention in doubtful:  # later mentions may have ruled a person out
        if not place(mention):
            numbers[mention] = len(people)
            people.append(mention)
    return [numbers[mention] for mention in mentions]


def _rank(mention: Mention) -> tuple[int, int, int]:
    """Returns a sort key that puts the fullest mentions first, and then those with a clear gender."""
    genders = {reading.gender for reading in mention.readings}
    return -sum(len(word) > 1 for word in mention.words), -len(mention.words), len(genders)


def _narrowed(person: Mention, mention: Mention) -> Mention | None:
    """Returns what is left of a person's readings if the mention is theirs, or None if it cannot be."""
    if same := person.readings & mention.readings:
        likely = person.likely & mention.likely or (person.likely | mention.likely) & same or same
        return Mention(person.words, same, likely)
    # An unlikely reading is not enough here: "pan Nowak" is not Anna Nowak.
    holding = frozenset(
        one for one in person.readings if any(_is_part(part, one) for part in mention.readings)
    )
    return Mention(person.words, holding, person.likely & holding) if person.likely & holding else None


def _is_part(part: NameReading, whole: NameReading) -> bool:
    """Tells whether one reading is a shorter form of another, such as a surname with an initial."""
    initials = {word for word in part.words if word.paradigm == INITIAL}
    spelt = part.words - initials
    others = {word.stem[0] for word in whole.words - spelt}
    return (
        part.gender == whole.gender
        and bool(spelt)
        and spelt <= whole.words
        and all(word.stem in others for word in initials)
    )
