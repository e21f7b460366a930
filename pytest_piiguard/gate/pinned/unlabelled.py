"""`unlabelled:PATH`: the user's own text, pinned without a word of it being stored."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace

from ...corpus.metadata import repeating
from ...model import Document, Place, Unit
from ...text.characters import shape_of
from ...text.printing import counted
from ..kinds.pinned import Replay
from .masking import Masking
from .pins import PinnedText, Pins
from .shapes import Shape, follow


def replay_unlabelled(
    unit: Unit,
    documents: Sequence[Document],
    recorded: Sequence[str] | None,
    masking: Masking,
    updating: bool,
) -> Replay:
    """Runs the detector over the texts. `recorded` holds the lines of their baseline, if there is one."""
    old = [Shape.read(line) for line in recorded or ()]
    masked = masking.mask(documents, _likely_pins(documents, old))
    texts, gone = follow(old, documents, masked.pins)

    def lines(unaccepted: Container[Place]) -> list[str]:
        written = []
        for text in texts:
            document, pins = text.document, text.keeping(unaccepted)
            written.append(Shape(document.fingerprint, len(document.text), pins).line())
        return written

    replay = Replay(texts, lines, masked.versions, masked.notes, gone, shown_files=_telling_files(texts))
    notes = []
    waiting = [text for text in texts if text.before is None and text.now]
    if waiting and recorded is not None and not updating:
        what = counted(len(waiting), "new text is", "new texts are")
        notes.append(f"{unit}: {what} not pinned until the next --snapshot-update")
    if not any(text.now or text.before for text in texts):
        notes.append(f"{unit}: the detector masks nothing in this text, so nothing is pinned")
    return replace(replay, notes=[*replay.notes, *notes])


def _likely_pins(documents: Sequence[Document], old: Sequence[Shape]) -> list[Pins]:
    """For each text, those of the most masked recorded text of its shape."""
    by_shape: dict[str, Pins] = {}
    for shape in sorted(old, key=lambda shape: sum(pin.end - pin.start for pin in shape.pins)):
        by_shape[shape.fingerprint] = shape.pins
    return [by_shape.get(document.fingerprint, ()) for document in documents]


def _telling_files(texts: Sequence[PinnedText]) -> dict[str, str]:
    """The shapes of those names in a folder that repeat a value of their file, if the file will be shown."""
    shown = {text.document.file for text in texts if text.before not in (None, text.now)}
    if not shown or texts[0].document.file == texts[-1].document.file or not texts[0].document.private:
        return {}  # one file's name is that of its item too
    values: defaultdict[str, set[str]] = defaultdict(set)
    for document, before, now, _ in texts:
        if document.file in shown:
            values[document.file].update(
                document.text[pin.start : pin.end] for pin in (*(before or ()), *now)
            )
    return {file: shape_of(file) for file in shown if repeating([file], values[file])}
