"""Holds the options, argument types and messages that several commands share."""

import argparse
import math
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..api.detector import PiiDetector
from ..baseline.folder import Baseline, file_name, open_baseline
from ..config.settings import Config, CorpusTable, load_config
from ..corpus.sources import name_of
from ..errors import PiiguardError
from ..gate.corpora import Flags
from ..gate.plan import plan_for_reading
from ..model import Document, language_code
from ..text.printing import printable


class ChosenCorpus(NamedTuple):
    """Holds a corpus that was named on the command line, with its documents in the chosen languages."""

    name: str
    path: Path
    languages: Sequence[str]
    documents: Sequence[Document]


def add_corpus_options(command: argparse.ArgumentParser, default: str) -> None:
    command.add_argument("--lang", type=language_codes, default=(), metavar="pl,de", help=default)
    command.add_argument(
        "--config", metavar="FILE", help="default: the nearest pyproject.toml with the table"
    )


def add_detector_options(command: argparse.ArgumentParser, default_languages: str) -> None:
    command.add_argument(
        "detector", metavar="DETECTOR", help="as for pytest --piiguard, such as presidio or app:redact"
    )
    command.add_argument(
        "--takes", metavar="CARRIER", help="the shape of its input, such as stream or json (text)"
    )
    command.add_argument("--lang", type=language_codes, default=(), metavar="pl,de", help=default_languages)
    command.add_argument("--device", default="auto", help="for a model: auto, cpu, cuda, cuda:N or mps")


def recorded_detector(
    options: argparse.Namespace, file: str | None = None
) -> tuple[PiiDetector, Config, Baseline]:
    """Gives the detector that the options name, the config that it was recorded under, and its baseline."""
    config = load_config(Path.cwd(), file)
    detector = PiiDetector(options.detector, config=config, device=options.device, takes=options.takes)
    root = config.baseline_folder
    baseline = open_baseline(root / file_name(detector.name)) if root else Baseline({}, "")
    own = baseline.manifest.config if baseline.keys and baseline.manifest else config.file_name
    if not file and own != config.file_name and (config.folder / own).is_file():
        return recorded_detector(options, str(config.folder / own))
    return detector, config, baseline


@contextmanager
def in_our_flags() -> Iterator[None]:
    """Rewrites the errors of the gate to name this command's flags instead of pytest's."""
    try:
        yield
    except PiiguardError as error:
        raise type(error)(_in_our_flags(str(error))) from None


def chosen_corpus(
    text: str,
    options: argparse.Namespace,
    runs: Sequence[tuple[str, str]] = (),
    languages: Sequence[str] = (),
) -> ChosenCorpus:
    """Reads the corpus that `text` names, as the gate would.

    The languages are those of --lang, or else `languages`, or else those that a report's `runs` have for it.
    """
    reported = [language for corpus, language in runs if corpus == name_of(CorpusTable(text))]
    flags = Flags(Path.cwd(), [text], options.lang or languages or reported)
    with in_our_flags():
        plan = plan_for_reading(load_config(Path.cwd(), options.config), flags)
    name, present = plan.items[0].corpus, list(dict.fromkeys(key.language for key in plan.items))
    documents = [document for language in present for document in plan.corpora.documents(name, language)]
    for note in plan.corpora.open(name).notes:
        say(_in_our_flags(note))
    return ChosenCorpus(name, Path(plan.corpora.table(name).path), present, documents)


def _in_our_flags(message: str) -> str:
    return re.sub(r"--piiguard-(?=lang|takes|device)", "--", message)


def say(line: str) -> None:
    """Prints a note on standard error, where it does not mix with a command's output."""
    print(printable(f"piiguard: {line}"), file=sys.stderr, flush=True)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(text)


def whole(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError("must be a whole number from 0 to 4294967295")
    return int(text)


def fraction(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < 1:
        raise argparse.ArgumentTypeError("must be a number above 0 and below 1")
    return value


def language_codes(text: str) -> list[str]:
    return list(dict.fromkeys(language_code(one) for one in text.split(",") if one.strip()))
