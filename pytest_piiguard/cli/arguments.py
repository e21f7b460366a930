"""Options and messages that several commands share."""

import argparse
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..config.settings import CorpusTable, load_config
from ..corpus.sources import name_of
from ..errors import ConfigError
from ..gate.plan import Plan
from ..gate.scope import Narrowing
from ..model import Document, language_code
from ..text.printing import printable


class Chosen(NamedTuple):
    name: str
    path: Path
    languages: Sequence[str]
    documents: Sequence[Document]


def add_corpus_options(command: argparse.ArgumentParser, default: str) -> None:
    command.add_argument("--lang", type=language_codes, default=(), metavar="pl,de", help=default)
    command.add_argument(
        "--config", metavar="FILE", help="default: the nearest pyproject.toml with the table"
    )


def chosen_corpus(
    text: str,
    options: argparse.Namespace,
    runs: Sequence[tuple[str, str]] = (),
    languages: Sequence[str] = (),
) -> Chosen:
    """As the gate reads it. Without --lang or `languages`, in those that a report's `runs` have for it."""
    reported = [language for corpus, language in runs if corpus == name_of(CorpusTable(text))]
    narrowing = Narrowing(Path.cwd(), [text], options.lang or languages or reported)
    try:
        plan = Plan(load_config(Path.cwd(), options.config), narrowing)
    except ConfigError as error:
        raise ConfigError(_in_our_flags(str(error))) from None
    name, present = plan.items[0].corpus, list(dict.fromkeys(key.language for key in plan.items))
    documents = [document for language in present for document in plan.documents(name, language)]
    for note in plan.corpus(name).notes:
        say(_in_our_flags(note))
    return Chosen(name, plan.path(name), present, documents)


def _in_our_flags(message: str) -> str:
    return message.replace("--piiguard-lang", "--lang")


def say(line: str) -> None:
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
