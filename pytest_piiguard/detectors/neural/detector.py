"""A token classifier as a detector."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer

from ...errors import DetectorError
from ...model import Prediction
from ..base import Detector, Setup
from .decoding import Decoder
from .network import Network
from .windows import fill

_CHARACTERS_AT_ONCE = 1 << 20
"""Bounds the tokens and logits that are held when a batch is all long documents."""
_SURROGATE = re.compile("[\ud800-\udfff]")


class TokenClassifier(Detector):
    def __init__(self, tokenizer: Tokenizer, network: Network, decoder: Decoder, setup: Setup) -> None:
        self.tokenizer = tokenizer
        self.network = network
        self.decoder = decoder
        self._setup = setup
        self.batch_size = 1024 if network.device.type == "cuda" else 256

    def prepare(self, language: str) -> Setup:
        return self._setup

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        results = []
        for group in fill(texts, len, _CHARACTERS_AT_ONCE):
            results += self._detect(group)
        return results

    def _detect(self, texts: list[str]) -> list[list[Prediction]]:
        # JSON can hold half an emoji, which no tokenizer takes.
        encodable = [_SURROGATE.sub("\ufffd", text) for text in texts]
        encodings = self.tokenizer.encode_batch(encodable, add_special_tokens=False)
        logits = np.concatenate(self.network.logits([encoding.ids for encoding in encodings]))
        if not np.isfinite(logits).all():
            raise DetectorError("the model's output holds NaN or infinity; its weights may be damaged")
        log_probs = torch.from_numpy(logits).log_softmax(1).numpy()
        ends = np.cumsum([len(encoding) for encoding in encodings])
        return self.decoder(texts, encodings, np.split(log_probs, ends[:-1]))
