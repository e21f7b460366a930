"""A token classifier as a detector."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import torch
from tokenizers import Encoding, Tokenizer

from ...errors import DetectorError
from ...model import Prediction
from ..base import Detector, Setup
from .decoding import Decoder
from .network import Network
from .tags import Floats
from .windows import fill

_CHARACTERS_AT_ONCE = 1 << 20
"""Bounds the tokens and logits that are held when a batch is all long documents."""
_CHARACTERS_IN_FLIGHT = 1 << 16
"""About 25,000 tokens, so that a batch has several groups to overlap."""
_SURROGATE = re.compile("[\ud800-\udfff]")


class TokenClassifier(Detector):
    def __init__(self, tokenizer: Tokenizer, network: Network, decoder: Decoder, setup: Setup) -> None:
        self.tokenizer = tokenizer
        self.network = network
        self.decoder = decoder
        self._setup = setup
        self.batch_size = 1024 if network.device.type == "cuda" else 256
        self.overlaps = network.device.type != "cpu"
        """Whether the host has cores to spare while the network runs."""

    def prepare(self, language: str) -> Setup:
        return self._setup

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        if self.overlaps:
            return self._detect_overlapped(list(fill(texts, len, _CHARACTERS_IN_FLIGHT)))
        results = []
        for group in fill(texts, len, _CHARACTERS_AT_ONCE):
            encodings = self._encode(group)
            results += self._decode(group, encodings, self._logits(encodings))
        return results

    def _detect_overlapped(self, groups: list[list[str]]) -> list[list[Prediction]]:
        """While the device works on one group, the host tokenizes the next and decodes the last."""
        results: list[list[Prediction]] = []
        if not groups:
            return results
        with ThreadPoolExecutor(1, "piiguard-host") as host:
            encoding = host.submit(self._encode, groups[0])
            decoding = None
            for group, following in pairwise([*groups, []]):
                encodings = encoding.result()
                encoding = host.submit(self._encode, following)
                logits = self._logits(encodings)  # torch's settings hold for this thread
                if decoding:
                    results += decoding.result()
                decoding = host.submit(self._decode, group, encodings, logits)
            assert decoding
            return results + decoding.result()

    def _encode(self, texts: list[str]) -> list[Encoding]:
        # JSON can hold half an emoji, which no tokenizer takes.
        encodable = [_SURROGATE.sub("\ufffd", text) for text in texts]
        encodings: list[Encoding] = self.tokenizer.encode_batch(encodable, add_special_tokens=False)
        return encodings

    def _logits(self, encodings: list[Encoding]) -> list[Floats]:
        return self.network.logits([encoding.ids for encoding in encodings])

    def _decode(
        self, texts: list[str], encodings: list[Encoding], by_document: list[Floats]
    ) -> list[list[Prediction]]:
        logits = np.concatenate(by_document)
        if not np.isfinite(logits).all():
            raise DetectorError("the model's output holds NaN or infinity; its weights may be damaged")
        log_probs = torch.from_numpy(logits).log_softmax(1).numpy()
        ends = np.cumsum([len(encoding) for encoding in encodings])
        return self.decoder(texts, encodings, np.split(log_probs, ends[:-1]))
