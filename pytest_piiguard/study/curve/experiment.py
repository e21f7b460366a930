"""Trains and scores a model for each size, and keeps what is done, so that a run can be resumed."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import transformers

from ...corpus.base import corpus_of
from ...detectors.base import Spec
from ...detectors.devices import resolve_device
from ...detectors.neural.checkpoint import find_checkpoint
from ...entities import Labels
from ...errors import ConfigError, PiiguardError
from ...gate.asking import load_detector
from ...gate.detection import run_detector
from ...gate.evidence import Sample, evidence_of
from ...model import Document
from .recipe import Recipe, Step
from .split import Split
from .summary import Samples
from .training import fine_tune

_RECORD = "training.json"


def run_steps(
    steps: Sequence[Step], split: Split, recipe: Recipe, folder: Path, device: str, say: Callable[[str], None]
) -> dict[Step, Samples]:
    """Trains a model for each step, and returns what each made of the held-out documents.

    A model that `folder` already holds is not trained again.
    """
    with _in_our_flags():
        device = resolve_device(device)
        base = find_checkpoint(Spec("hf"), recipe.model, None)
    # transformers would warn of the new head, and draw a bar for each file that it reads or writes.
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    results = {}
    try:
        _prepare_folder(
            folder, {**asdict(recipe), "revision": base.commit, "documents": _digest(split.training)}
        )
        for step in steps:
            model = folder / str(step)
            if model.is_dir():
                say(f"{step}: already trained")
            else:
                say(f"{step}: training on {device}")
                progress = partial(_every_tenth, say, step)
                fine_tune(base, split.training[: step.size], step.labelling, recipe, model, device, progress)
            results[step] = _scored(model, split.held_out, device)
    except OSError as error:
        raise ConfigError(f"{error.filename or folder}: {error.strerror}") from None
    return results


def _scored(model: Path, documents: Sequence[Document], device: str) -> Samples:
    """Runs a model through the gate's own detector, so that `--piiguard=hf:DIR` finds the same."""
    detector = load_detector(Spec("hf", str(model.absolute()), device=device))
    corpus, labels = corpus_of("", documents), Labels()
    samples: dict[tuple[str, str], Sample] = {}
    for language in corpus.entities:
        evidence = evidence_of(run_detector(detector, corpus.documents(language), labels))
        samples |= {(language, sample.id): sample for sample in evidence.documents}
    return samples


def _prepare_folder(folder: Path, record: dict[str, Any]) -> None:
    """Writes down how a new folder's models are trained, or refuses a folder whose models differ in that.

    A model from other documents may have seen those that are held out now.
    """
    path = folder / _RECORD
    if not any(folder.glob("*/config.json")) and not any(folder.glob("*.unfinished/checkpoint-*")):
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
        return
    try:
        old = dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        raise ConfigError(f"{folder} holds models, but no whole {_RECORD}; name another folder") from None
    changes = [
        "other training documents" if name == "documents" else f"{name} {old.get(name)}, not {value}"
        for name, value in record.items()
        if old.get(name) != value
    ]
    if changes:
        raise ConfigError(
            f"{folder} holds models with {'; '.join(changes)}; delete it or name another folder"
        )


def _digest(documents: Sequence[Document]) -> str:
    digest = sha256()
    for document in documents:
        digest.update(ascii((document.text, [span[:3] for span in document.spans])).encode())
    return digest.hexdigest()


def _every_tenth(say: Callable[[str], None], step: Step, done: int, total: int) -> None:
    """Reports progress each time another tenth of the training is done."""
    if done * 10 // total > (done - 1) * 10 // total:
        say(f"{step}: step {done} of {total}")


@contextmanager
def _in_our_flags() -> Iterator[None]:
    """Rewrites errors to name this command's flags, since the detectors' messages name those of pytest."""
    try:
        yield
    except PiiguardError as error:
        message = str(error).replace("--piiguard-device", "--device").replace("--piiguard=hf:", "--model=")
        raise ConfigError(message) from None
