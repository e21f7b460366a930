"""Compares two baselines of pinned text with each other, for `piiguard diff`. No detector runs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...corpus.sources import PROBES
from ...model import Document, ItemKey
from ..baseline import Fault, Record
from ..changes import Changes, Gone
from .pins import PinnedText, uncovered, unsealed
from .probes import document_of
from .references import LoadedReplay
from .shapes import Followed, Shape, follow
from .stored import Stored
from .upgrading import lists_as_texts


class Difference(NamedTuple):
    changes: Changes
    texts: Mapping[str, Document]
    """The probes, by id. Unlabelled text is not stored, and so cannot be shown."""


def difference(key: ItemKey, old: Record, new: Record) -> Difference | None:
    """None if either file was edited by hand."""
    before, after = unsealed(old.pins), unsealed(new.pins)
    if before is None or after is None:
        return None
    texts, gone = (_probes if key.corpus == PROBES else _shapes)(before, after, key.language)
    worse: list[Fault] = []
    better: list[Fault] = []
    for text in texts:
        if text.before is not None and not text.is_doubtful:
            worse += uncovered(text.document, text.before, text.now)
            better += uncovered(text.document, text.now, text.before)
    shown = {text.document.id: text.document for text in texts if not text.document.private}
    return Difference(Changes(worse, better, gone=Gone(size=gone)), shown)


def _probes(before: Sequence[str], after: Sequence[str], language: str) -> Followed:
    old, new = Stored.read(before), Stored.read(after)
    pins = {probe.text: probe.pins for probe in old.probes}
    loaded = LoadedReplay(old, language)
    has_as_many = old.check and new.check and old.check.words == new.check.words
    loaded.compare(new.references, not has_as_many or old.check == new.check, new.exclusions)
    texts = loaded.texts
    if new.word_lists:  # else references have taken the place of the counts
        counts = {one.name: one.masked for one in new.word_lists}
        texts += lists_as_texts(old, counts, counts, language)[0]
    for probe in sorted(new.probes, key=lambda probe: len(probe.text)):
        texts.append(PinnedText(document_of(probe, language), pins.pop(probe.text, None), probe.pins))
    return Followed(texts, gone=sum(map(len, pins.values())))


def _shapes(before: Sequence[str], after: Sequence[str], language: str) -> Followed:
    """Every character is taken for a letter, since the baseline does not say which are."""
    shapes = [Shape.read(line) for line in after]
    documents = []
    for number, (fingerprint, length, _) in enumerate(shapes, 1):
        text = "a" * length
        documents.append(Document(f"text {number}", language, text, private=True, fingerprint=fingerprint))
    return follow([Shape.read(line) for line in before], documents, [shape.pins for shape in shapes])
