"""Runs `piiguard curve`, which trains models on growing parts of a corpus, and scores them."""

import argparse
import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..corpus.store import dump_documents
from ..detectors.base import needs_extra
from ..errors import ConfigError, suggest
from ..report.files import read_report, reading, write_text
from ..report.sheets import as_markdown, as_text
from ..study.curve.recipe import LABELLINGS, SIZES, Labelling, Recipe, Step
from ..study.curve.split import Frames, Split, divide, keep_apart
from ..study.curve.summary import FILE, Curve, curve_entry, curve_sheet, measure, plot, zero_shot_samples
from .arguments import add_corpus_options, chosen_corpus, fraction, positive, say, whole
from .reports import print_text

_HELD_OUT = 0.2
_INTERRUPTED = 130


def register(commands: Any) -> None:
    command = commands.add_parser(
        "curve",
        help="find how many labelled documents beat a zero-shot detector",
        description="Fine-tunes a token classifier on more and more of a corpus, and scores each model on "
        "held-out documents against a detector's report. Run it again to resume.",
    )
    command.add_argument("corpus", metavar="CORPUS", help="a built-in corpus, a configured name, or a path")
    command.add_argument(
        "--against", type=Path, required=True, metavar="REPORT", help="the zero-shot detector's JSON report"
    )
    command.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="for the models, tables and plot"
    )
    add_corpus_options(command, "default: those of the report")

    group = command.add_argument_group("training")
    group.add_argument("--model", default=Recipe.model, metavar="ID_OR_DIR", help="default: %(default)s")
    group.add_argument("--sizes", type=_sizes, default=SIZES, metavar="N,N", help="default: 100,500,1000,all")
    group.add_argument(
        "--labels", type=_labellings, default="binary", help="binary (the default), per-class, or both"
    )
    for flag, kind, default in (
        ("--epochs", positive, Recipe.epochs),
        ("--batch-size", positive, Recipe.batch_size),
        ("--learning-rate", fraction, Recipe.learning_rate),
        ("--seed", whole, Recipe.seed),
    ):
        group.add_argument(flag, type=kind, default=default, metavar="N", help="default: %(default)s")
    group.add_argument(
        "--device", choices=("auto", "cpu", "cuda"), default="auto", help="default: a GPU if there is one"
    )

    group = command.add_argument_group("held-out documents")
    either = group.add_mutually_exclusive_group()
    either.add_argument(
        "--held-out", type=fraction, default=_HELD_OUT, metavar="SHARE", help="default: %(default)s"
    )
    either.add_argument("--test", metavar="CORPUS", help="hold out this corpus, which the report is then of")
    group.add_argument(
        "--generated", action="store_true", help="the corpus is made from templates: share no sentence either"
    )
    group.add_argument("--save-held-out", type=Path, metavar="FILE", help="as JSON Lines, with their values")
    command.set_defaults(run=_curve)


def _sizes(text: str) -> list[int | None]:
    """Parses --sizes, in which "all" becomes None."""
    return [None if one.strip() == "all" else positive(one.strip()) for one in text.split(",")]


def _labellings(text: str) -> Sequence[Labelling]:
    if text not in (*LABELLINGS, "both"):
        raise argparse.ArgumentTypeError(suggest(text, [*LABELLINGS, "both"]))
    return [one for one in LABELLINGS if text in (one, "both")]


def _curve(options: argparse.Namespace) -> int:
    report, folder = read_report(options.against), options.output
    detector = report.detector.name
    corpus, split = _split(options, [run.unit for run in report.runs])
    with reading(options.against):
        zero_shot = zero_shot_samples(str(options.against), report, corpus, split.held_out)
    steps = _steps(options, len(split.training))
    if options.save_held_out:
        write_text(options.save_held_out, dump_documents(split.held_out).decode())
    with needs_extra("curve", "piiguard curve"):
        from ..study.curve.experiment import run_steps

    recipe = Recipe(options.model, options.epochs, options.batch_size, options.learning_rate, options.seed)
    try:
        trained = run_steps(steps, split, recipe, folder, options.device, say)
    except KeyboardInterrupt:
        say("interrupted; the same command goes on from the last checkpoint")
        return _INTERRUPTED
    curve = Curve(corpus, detector, recipe, split, *measure(split.held_out, zero_shot, trained))
    sheet = curve_sheet(curve)
    write_text(folder / FILE, json.dumps(curve_entry(curve), indent=1) + "\n")
    write_text(folder / "curve.md", as_markdown(sheet) + "\n![The curve](curve.svg)\n")
    write_text(folder / "curve.svg", plot(curve))
    print_text(as_text(sheet, shutil.get_terminal_size((200, 0)).columns))
    say(
        f"the plot is {folder / 'curve.svg'}; to gate a model: pytest --piiguard=hf:{folder / str(steps[-1])}"
    )
    return 0


def _split(options: argparse.Namespace, runs: Sequence[tuple[str, str]]) -> tuple[str, Split]:
    """Returns the name of the corpus that is scored, and the documents to train on and to hold out."""
    scored = chosen_corpus(options.test or options.corpus, options, runs)
    source = chosen_corpus(options.corpus, options, languages=scored.languages) if options.test else scored
    if "stress" in (scored.name, source.name):
        raise ConfigError(
            "stress repeats the sentences and values of core in disguise, so it cannot be split"
        )
    pack = next((one.path for one in (source, scored) if (one.path / "pack.toml").is_file()), None)
    frames = Frames(pack, generated=options.generated)
    if options.test:
        return scored.name, keep_apart(source.documents, scored.documents, frames, options.seed)
    return scored.name, divide(source.documents, frames, options.held_out, options.seed)


def _steps(options: argparse.Namespace, available: int) -> list[Step]:
    """Lists the models to train. A size beyond the `available` documents is cut down to them."""
    if beyond := [str(size) for size in options.sizes if size and size > available]:
        say(f"there are {available} documents to train on, so that size stands in for {', '.join(beyond)}")
    sizes = sorted({min(size or available, available) for size in options.sizes})
    return [Step(labelling, size) for labelling in options.labels for size in sizes]
