"""`exact`, `lemma` and `inflected`: three ways to decide which mentions get one placeholder."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from typing import Any

from ...detectors.presidio import models
from ...errors import ConfigError, DetectorError, suggest
from ...model import Range, language_code
from .grammar import GRAMMARS
from .linking import link
from .readings import read
from .vault import Vault, hide


def _exact(text: str, spans: Sequence[Range], language: str) -> Sequence[Hashable]:
    return [text[start:end] for start, end in spans]


def _lemma(text: str, spans: Sequence[Range], language: str) -> Sequence[Hashable]:
    parsed = _pipeline(language)(text)
    found = (parsed.char_span(start, end, alignment_mode="expand") for start, end in spans)
    return [tuple(token.lemma_.lower() for token in tokens or ()) for tokens in found]


def _inflected(text: str, spans: Sequence[Range], language: str) -> Sequence[Hashable]:
    if language not in GRAMMARS:
        raise ConfigError(f"inflected has no grammar for {language!r}; {suggest(language, GRAMMARS)}")
    return link([read(text, span, GRAMMARS[language]) for span in spans])


STRATEGIES: dict[str, Callable[[str, Sequence[Range], str], Sequence[Hashable]]] = {
    "exact": _exact,
    "lemma": _lemma,
    "inflected": _inflected,
}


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
        """A span starts with (start, end). Spans that overlap are one mention.

        In a conversation, pass the vault of the turn before. It is left as it is, and a new one is returned.

        >>> _, vault = Pseudonymiser().mask("Anna pisze.", [(0, 4)], "pl")
        >>> Pseudonymiser().mask("Jan dzwoni do Anny.", [(0, 3), (14, 18)], "pl", vault)[0]
        '<PERSON_2> dzwoni do <PERSON_1>.'
        """
        earlier, ranges = vault or Vault("", ""), _joined(text, spans)
        shift = len(earlier.history)
        mentions = [(one.start, one.end) for one in earlier.hidden]
        mentions += [(start + shift, end + shift) for start, end in ranges]
        people = STRATEGIES[self.strategy](earlier.history + text, mentions, language_code(language))
        vault = hide(text, ranges, people, earlier)
        return vault.masked, vault

    def restore(self, text: str, vault: Vault) -> str:
        return vault.restore(text)

    def versions(self, language: str) -> dict[str, str]:
        if self.strategy != "lemma":
            return {}
        return {"model": "{lang}_{name} {version}".format_map(_pipeline(language).meta)}


def _joined(text: str, spans: Iterable[Sequence[Any]]) -> list[Range]:
    joined: list[Range] = []
    for start, end in sorted((span[0], span[1]) for span in spans):
        if not 0 <= start < end <= len(text):
            raise ConfigError(f"the span {start}-{end} is no part of a text of {len(text)} code points")
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


@cache
def _pipeline(language: str) -> Any:
    model = models.largest(language)
    if model == models.BLANK:
        raise DetectorError(f"lemma needs a spaCy model, and spaCy publishes none for {language!r}")
    if not models.is_installed(model):
        raise DetectorError(
            f"lemma needs a spaCy model\nto install: pip install spacy && python -m spacy download {model}"
        )
    import spacy

    return spacy.load(model, exclude=["parser", "ner"])
