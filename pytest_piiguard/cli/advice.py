"""Runs `piiguard fertility` and `advise`, which help to choose between a zero-shot and a fine-tuned model."""

import argparse
import shutil
import textwrap
from pathlib import Path
from typing import Any

from ..errors import ConfigError, CorpusError
from ..model import Unit, language_code
from ..report.files import check_name, read_report, reading
from ..report.schema import Report
from ..scoring.exact import added_up, f1_of
from ..study.advice import DOMAINS, ENOUGH, SCRIPTS, Situation, advice_text, advise
from ..study.comparison import Scope
from ..study.curve.summary import read_curve
from ..study.fertility import TOKENIZER, fertility, fertility_sheet, load_tokenizer
from ..text.printing import printable
from .arguments import add_corpus_options, chosen_corpus, fraction, whole
from .reports import add_output, print_text, show


def register(commands: Any) -> None:
    command = commands.add_parser(
        "fertility", help="count a tokenizer's tokens per word, by language and script"
    )
    command.add_argument(
        "corpora", nargs="+", metavar="CORPUS", help="a built-in corpus, a configured name, or a path"
    )
    command.add_argument(
        "--tokenizer",
        default=TOKENIZER,
        metavar="ID_OR_DIR",
        help="default: %(default)s, which is o200k_base",
    )
    command.add_argument(
        "--report", type=Path, action="append", default=[], help="show this JSON report's F1 too; repeatable"
    )
    add_corpus_options(command, "default: all")
    add_output(command, "default: tables on standard output")
    command.set_defaults(run=_fertility)

    command = commands.add_parser("advise", help="say whether to run zero-shot or to fine-tune")
    command.add_argument("--examples", type=whole, required=True, metavar="N", help="your labelled documents")
    command.add_argument(
        "--script", type=str.lower, choices=SCRIPTS, help="needed without --report or --curve"
    )
    command.add_argument("--domain", type=str.lower, choices=DOMAINS, help="needed without --curve")
    command.add_argument("--lang", type=language_code, metavar="CODE", help="the one language to advise on")
    group = command.add_argument_group("your own measurements, which override the paper's")
    group.add_argument("--report", type=Path, help="a zero-shot detector's JSON report; its worst F1 counts")
    group.add_argument(
        "--corpus", action="append", default=[], metavar="NAME", help="of the report; repeatable"
    )
    group.add_argument("--curve", type=Path, metavar="DIR", help="what piiguard curve wrote")
    group.add_argument(
        "--enough",
        type=fraction,
        default=ENOUGH,
        metavar="F1",
        help="for zero-shot use; default: %(default)s",
    )
    command.set_defaults(run=_advise)


def _fertility(options: argparse.Namespace) -> None:
    for path in options.output:
        check_name(path, (".md", ".html"))
    reports = {path: read_report(path) for path in options.report}
    corpora = [chosen_corpus(text, options) for text in dict.fromkeys(options.corpora)]
    tokenizer, measured = load_tokenizer(options.tokenizer), {}
    for corpus in corpora:
        for language in corpus.languages:
            if (corpus.name, language) in measured:
                raise ConfigError(f"two corpora are both called {corpus.name!r}; rename one")
            found = fertility(tokenizer, [one for one in corpus.documents if one.language == language])
            if found is None:
                raise CorpusError(f"{corpus.name}: its {language!r} documents hold no text")
            measured[Unit(corpus.name, language)] = found
    scores: dict[str, dict[Unit, float]] = {}
    for path, report in reports.items():
        with reading(path):
            name = report.detector.name
            own = scores[str(path) if name in scores else name] = _f1(path, report, Scope())
            if own.keys().isdisjoint(measured):
                has = ", ".join(str(run.unit) for run in report.runs[:4])
                raise ConfigError(f"{path} scored none of these corpora and languages; it has {has}")
    show(options, options.report, lambda: fertility_sheet(options.tokenizer, measured, scores))


def _f1(path: Path, report: Report, scope: Scope) -> dict[Unit, float]:
    """Returns F1 by exact match, for each corpus and language that has gold values."""
    scores = {}
    for unit in scope.runs(str(path), report):
        tally = added_up(sample.exact_tally for sample in report.evidence(unit).documents)
        if tally.gold:
            scores[unit] = f1_of(tally)
    return scores


def _advise(options: argparse.Namespace) -> None:
    if options.corpus and not options.report:
        raise ConfigError("--corpus chooses a part of a report, so it goes with --report")
    curve = read_curve(options.curve) if options.curve else None
    script, zero_shot = _from_report(options) if options.report else (None, None)
    script = options.script or script
    for flag, value in (("--script", script), ("--domain", options.domain)):
        if not value and not curve:
            raise ConfigError(f"advise needs {flag}, or a curve of your own in --curve")
    situation = Situation(
        options.examples, script, options.domain, options.lang, zero_shot, curve, options.enough
    )
    with reading(options.curve):
        if curve and options.lang and options.lang not in curve["languages"]:
            raise ConfigError(
                f"{options.curve} is a curve for {', '.join(curve['languages'])}, not {options.lang}"
            )
        lines = advice_text(advise(situation))
    width = shutil.get_terminal_size((200, 0)).columns
    for line in map(printable, lines):
        print_text(textwrap.fill(line, width, subsequent_indent=" " * 17 * line.startswith(" ")) + "\n")


def _from_report(options: argparse.Namespace) -> tuple[str, tuple[str, float]]:
    """Finds the corpus and language where the detector does worst.

    It returns their script, and a description of them with their F1.
    """
    path, report = options.report, read_report(options.report)
    with reading(path):
        scores = _f1(path, report, Scope(options.corpus, [options.lang] if options.lang else []))
        if not scores:
            raise ConfigError(f"{path} has no gold values, so it gives no F1")
        worst = min(scores, key=scores.__getitem__)
        what = f"{report.detector.name} on {worst}"
        if len(scores) > 1:
            what += f", the worst of {len(scores)},"
        script = str(report.evidence(worst).script).lower()
    return script if script in SCRIPTS else "other", (what, scores[worst])
