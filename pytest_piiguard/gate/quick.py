"""A quick run: a fixed part of each frozen corpus, held against the same baseline, value by value."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ..config.floors import Floor
from ..config.settings import Config
from ..corpus.base import Corpus
from ..corpus.quick import quick_ids
from ..corpus.store import frozen_versions
from ..detectors.base import Spec
from ..errors import ConfigError
from ..model import Document, ItemKey
from ..text.printing import counted, listed
from .baseline import Record
from .kinds.base import Kind

FLAG = "--piiguard-quick"


def is_sampled(corpus: Corpus) -> bool:
    """Whether a quick run takes only a part of it. Whatever is not frozen runs whole."""
    return corpus.version in frozen_versions().get(corpus.name, ())


def part_of(corpus: Corpus, language: str, documents: Sequence[Document]) -> list[Document]:
    ids = quick_ids(corpus.version)[language]
    return [document for document in documents if document.id in ids]


def baseline_within(corpus: Corpus, key: ItemKey, kind: Kind, old: Record, new: Record) -> Record:
    """What the baseline would hold, had it been recorded on the quick part alone."""
    ids = quick_ids(corpus.version)[key.language]
    part = replace(old, faults=tuple(fault for fault in old.faults if fault.document in ids))
    return replace(part, counts=kind.counts_of_part(part, new))


def notes(sampled: Collection[str], floors: Sequence[Floor]) -> Iterator[str]:
    """What a quick run says of itself. `floors` are those that it cannot judge."""
    if not sampled:
        yield "quick run: no corpus here has a quick part, so all ran whole"
        return
    yield f"quick run: at most a tenth of {', '.join(sampled)}; the figures are for that part only"
    if floors:
        names = list(dict.fromkeys(map(_floor_name, floors)))
        yield f"{counted(len(names), 'floor needs', 'floors need')} a full run: {listed(names, None)}"


def _floor_name(floor: Floor) -> str:
    """As it stands in the config: `core.pl.PERSON.case=loc.recall`."""
    tag = ["=".join(floor.tag)] if floor.tag else []
    return ".".join([*floor.pattern, *tag, floor.metric])


def check_settings(config: Config, detector: Spec | None) -> None:
    """Refuses a quick run that could judge nothing, or could disagree with the full one."""
    if config.settings.baseline is False:
        raise ConfigError(f"{FLAG} judges by the baseline, and the config has baseline = false")
    if config.settings.regression == "significant":
        raise ConfigError(
            f'{FLAG} cannot run under regression = "significant": '
            "a part of the values may show a loss that is noise in all of them"
        )
    if detector and detector.options.get("dtype") == "bfloat16":
        raise ConfigError(
            f"{FLAG} cannot run in bfloat16, where a document's spans depend on the others in its batch"
        )
