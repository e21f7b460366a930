"""Cuts a run down to a fixed part of each frozen corpus, which is held against the same baseline."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ..baseline.record import Record
from ..config.floors import Floor
from ..config.settings import Config
from ..corpus.base import Corpus
from ..corpus.store import quick_ids
from ..detectors.base import Spec
from ..errors import ConfigError
from ..model import Document, ItemKey
from ..text.printing import counted, listed
from .checks import check_of

QUICK_FLAG = "--piiguard-quick"


def quick_part(corpus: Corpus, language: str) -> list[Document]:
    """Gives the documents of a frozen corpus that a quick run takes."""
    ids = quick_ids(corpus.version)[language]
    return [document for document in corpus.documents(language) if document.id in ids]


def record_within_quick_part(key: ItemKey, old: Record, new: Record) -> Record:
    """Gives what the baseline would hold, had it been recorded on the quick part alone."""
    ids, check = quick_ids(new.corpus)[key.language], check_of(key)
    faults = tuple(fault for fault in old.faults if fault.document in ids)
    part = replace(old, faults=faults, counts={check.total: new.counts[check.total]})
    return replace(part, counts={**part.counts, **check.implied_counts(part)})


def quick_notes(sampled: Collection[str], floors: Sequence[Floor]) -> Iterator[str]:
    """Gives what a quick run says of itself. `floors` are those that it cannot judge."""
    if not sampled:
        yield "quick run: no corpus here has a quick part, so all ran whole"
        return
    yield f"quick run: at most a tenth of {', '.join(sampled)}; the figures are for that part only"
    if floors:
        names = list(dict.fromkeys(map(_floor_name, floors)))
        yield f"{counted(len(names), 'floor needs', 'floors need')} a full run: {listed(names, None)}"


def _floor_name(floor: Floor) -> str:
    """Names a floor as it stands in the config, such as `core.pl.PERSON.case=loc.recall`."""
    tag = ["=".join(floor.tag)] if floor.tag else []
    return ".".join([*floor.pattern, *tag, floor.metric])


def check_quick_settings(config: Config, detector: Spec | None) -> None:
    """Refuses a quick run that could judge nothing, or could disagree with the full one."""
    if config.settings.baseline is False:
        raise ConfigError(f"{QUICK_FLAG} judges by the baseline, and the config has baseline = false")
    if config.settings.regression == "significant":
        raise ConfigError(
            f'{QUICK_FLAG} cannot run under regression = "significant": '
            "a part of the values may show a loss that is noise in all of them"
        )
    if detector and detector.options.get("dtype") == "bfloat16":
        raise ConfigError(
            f"{QUICK_FLAG} cannot run in bfloat16, where a document's spans depend on the others in its batch"
        )
