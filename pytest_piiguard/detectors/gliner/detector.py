"""Loads a GLiNER checkpoint, and runs it over the windows of many texts at once."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from gliner import GLiNER
from huggingface_hub import hf_hub_download

from ...errors import DetectorError, hub_advice
from ...model import Prediction
from ...text.characters import without_surrogates
from ..base import Setup, SpanDetector, Spec, versions_of
from ..devices import resolve_device
from ..libraries import digest_of, digest_of_files
from ..neural.checkpoint import Checkpoint, find_checkpoint, first_line
from ..neural.network import reproducible
from .options import GlinerOptions
from .windows import TextWindow, Windows

CONFIG = "gliner_config.json"


class GlinerDetector(SpanDetector):
    """Finds spans with a GLiNER model. A span that two windows both find keeps its higher score."""

    batch_size = 128

    def __init__(self, spec: Spec, name: str, options: GlinerOptions) -> None:
        self._options, self._device = options, resolve_device(spec.device)
        checkpoint = find_gliner_checkpoint(spec, name, options.revision)
        self.model = load_model(checkpoint, options.dtype, self._device)
        self.windows = Windows(self.model, list(options.prompts))
        versions = {
            "model": checkpoint.name,
            "revision": str(checkpoint.commit),
            "device": self._device,
            "dtype": options.dtype,
            "threshold": f"{options.threshold:g}",
            "labels": digest_of(list(options.prompts.items())),
            "batch_size": str(options.batch_size),
            **versions_of("gliner", "torch", "transformers", "tokenizers"),
        }
        self._setup = Setup(versions, checkpoint.notes)

    def prepare(self, language: str) -> Setup:
        """Returns the setup, with a note if the model cannot split this language into words."""
        if language in ("zh", "ja", "th") and self.model.config.words_splitter_type == "whitespace":
            note = f"GLiNER takes an unspaced run of {language} as one word, and masks all of it or none"
            return self._setup._replace(notes=(*self._setup.notes, note))
        return self._setup

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        """Runs the windows of all texts together, and keeps the spans that each window answers for."""
        options, prompts = self._options, self._options.prompts
        texts = [without_surrogates(text) for text in texts]
        texts = list(map(self.windows.without_unread_words, texts))
        owners: list[int] = []
        windows: list[TextWindow] = []
        for index, text in enumerate(texts):
            for window in self.windows(text):
                owners.append(index)
                windows.append(window)
        # Longest first, as like lengths need little padding.
        order = sorted(range(len(windows)), key=lambda number: windows[number].start - windows[number].end)
        pieces = [texts[owners[number]][windows[number].start : windows[number].end] for number in order]
        with reproducible(torch.device(self._device)):
            results = self.model.inference(
                pieces, list(prompts), threshold=options.threshold, batch_size=options.batch_size
            )
        scores: list[dict[tuple[int, int, str], float]] = [{} for _ in texts]
        for number, spans in zip(order, results, strict=True):
            window, best = windows[number], scores[owners[number]]
            for span in spans:
                start, end = window.start + span["start"], window.start + span["end"]
                if start < window.own_end and window.own_start < end:
                    key = start, end, prompts[span["label"]]
                    best[key] = max(float(span["score"]), best.get(key, 0.0))
        return [_predictions(best) for best in scores]


def _predictions(scores: dict[tuple[int, int, str], float]) -> list[Prediction]:
    return sorted(Prediction(start, end, label, score) for (start, end, label), score in scores.items())


def find_gliner_checkpoint(spec: Spec, name: str, revision: str | None) -> Checkpoint:
    """Finds a checkpoint, and makes sure that it has GLiNER's config.

    For a folder, `commit` is a digest of its files.
    """
    checkpoint = find_checkpoint(spec, name, revision)
    if checkpoint.commit and not (checkpoint.folder / CONFIG).is_file():
        try:
            hf_hub_download(name, CONFIG, revision=checkpoint.commit)
        except Exception as error:  # the Hub's client raises those of whichever HTTP library it uses
            raise DetectorError(
                f"cannot get the {CONFIG} of {name} ({first_line(error)}){hub_advice(error)}"
            ) from None
    if not (checkpoint.folder / CONFIG).is_file():
        raise DetectorError(f"{checkpoint.folder} has no {CONFIG}; for a token classifier, use hf:{name}")
    if checkpoint.commit:
        return checkpoint
    return checkpoint._replace(commit=digest_of_files(filter(Path.is_file, checkpoint.folder.iterdir())))


def load_model(checkpoint: Checkpoint, dtype: str, device: str) -> Any:
    """Loads the model onto a device, and refuses it if weights are missing or not finite.

    By itself the library leaves a weight that the file lacks at its random start, and says nothing.
    """
    folder = str(checkpoint.folder)
    with torch.random.fork_rng(devices=[]):
        try:
            model = GLiNER.from_pretrained(folder, strict=True)
        except RuntimeError as error:
            listed = re.search(r"Missing key\(s\) in state_dict: (.*)", str(error))
            keys = re.findall('"(.*?)"', listed[1]) if listed else []
            if missing := [key for key in keys if "pooler" not in key]:
                raise DetectorError(
                    f"{checkpoint.name} lacks {len(missing)} of its weights, such as {missing[0]}"
                ) from None
            model = GLiNER.from_pretrained(folder)
    if not all(parameter.isfinite().all() for parameter in model.parameters()):
        raise DetectorError(f"the weights of {checkpoint.name} hold NaN or infinity")
    return model.to(device, getattr(torch, dtype)).eval()
