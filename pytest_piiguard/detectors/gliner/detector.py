"""Runs GLiNER over the windows of many texts at once."""

import re
from collections.abc import Sequence

import torch

from ...model import Prediction
from ..base import Detector, Setup, Spec, versions_of
from ..devices import resolve_device
from ..digests import digest_of
from ..neural.precision import reproducible
from .loading import find, load_model
from .options import Options
from .windows import Window, Windows

_SURROGATE = re.compile("[\ud800-\udfff]")


class GlinerDetector(Detector):
    batch_size = 128

    def __init__(self, spec: Spec, name: str, options: Options) -> None:
        self._options, self._device = options, resolve_device(spec.device)
        checkpoint = find(spec, name, options.revision)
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
        if language in ("zh", "ja", "th") and self.model.config.words_splitter_type == "whitespace":
            note = f"GLiNER takes an unspaced run of {language} as one word, and masks all of it or none"
            return self._setup._replace(notes=(*self._setup.notes, note))
        return self._setup

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        options, prompts = self._options, self._options.prompts
        texts = [_SURROGATE.sub("\ufffd", text) for text in texts]  # no tokenizer takes half an emoji
        texts = list(map(self.windows.without_unread_words, texts))
        owners: list[int] = []
        windows: list[Window] = []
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
