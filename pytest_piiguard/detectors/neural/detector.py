"""Presents a token classifier as a detector, and puts one together from a checkpoint and the options."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from tokenizers import Encoding, Tokenizer

from ...errors import DetectorError
from ...model import Prediction
from ...text.characters import without_surrogates
from ..base import Setup, SpanDetector, Spec, versions_of
from ..devices import resolve_device
from .checkpoint import Checkpoint, find_checkpoint, notes_on, read_calibration
from .decoding import Decoder, Floats, TagScheme, Viterbi
from .loading import PRIVACY_FILTER, load_config, load_model, load_privacy_filter, load_tokenizer
from .network import Network, PaddedNetwork, group_within
from .options import NeuralOptions
from .packed import PackedNetwork

_CHARACTERS_AT_ONCE = 1 << 20
"""This bounds the tokens and logits that are held when a batch is all long documents."""
_CHARACTERS_IN_FLIGHT = 1 << 16
"""This is about 25,000 tokens, so that a batch has several groups to overlap."""


class TokenClassifier(SpanDetector):
    """Finds spans by running a tokenizer, a network and a decoder in turn."""

    def __init__(self, tokenizer: Tokenizer, network: Network, decoder: Decoder, setup: Setup) -> None:
        self.tokenizer = tokenizer
        self.network = network
        self.decoder = decoder
        self._setup = setup
        self.batch_size = 1024 if network.device.type == "cuda" else 256
        self.overlaps = network.device.type != "cpu"
        """If true, the host has cores to spare while the network runs."""

    def prepare(self, language: str) -> Setup:
        """Returns the setup, which is the same in every language."""
        return self._setup

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        """Returns the predictions for each text, working in groups of a bounded size."""
        if self.overlaps:
            return self._detect_overlapped(list(group_within(texts, len, _CHARACTERS_IN_FLIGHT)))
        results = []
        for group in group_within(texts, len, _CHARACTERS_AT_ONCE):
            encodings = self._encode(group)
            results += self._decode(group, encodings, self._logits(encodings))
        return results

    def _detect_overlapped(self, groups: list[list[str]]) -> list[list[Prediction]]:
        """Returns the predictions for groups of texts, keeping the host and the device busy together.

        While the device works on one group, the host tokenizes the next and decodes the last.
        """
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
        encodable = [without_surrogates(text) for text in texts]
        encodings: list[Encoding] = self.tokenizer.encode_batch(encodable, add_special_tokens=False)
        return encodings

    def _logits(self, encodings: list[Encoding]) -> list[Floats]:
        return self.network.logits([encoding.ids for encoding in encodings])

    def _decode(
        self, texts: list[str], encodings: list[Encoding], by_document: list[Floats]
    ) -> list[list[Prediction]]:
        """Turns logits into predictions, and raises if any logit is not finite."""
        logits = np.concatenate(by_document)
        if not np.isfinite(logits).all():
            raise DetectorError("the model's output holds NaN or infinity; its weights may be damaged")
        log_probs = torch.from_numpy(logits).log_softmax(1).numpy()
        ends = np.cumsum([len(encoding) for encoding in encodings])
        return self.decoder(texts, encodings, np.split(log_probs, ends[:-1]))


def assemble(
    spec: Spec, name: str, options: NeuralOptions, *, privacy_filter_only: bool = False
) -> TokenClassifier:
    """Loads the checkpoint that `name` names, and builds its detector.

    Privacy Filter gets the packed network, and any other model the padded one.
    """
    device = resolve_device(spec.device)
    checkpoint = find_checkpoint(spec, name, options.revision)
    config = load_config(checkpoint)
    privacy_filter = config.model_type == PRIVACY_FILTER
    if privacy_filter_only and not privacy_filter:
        raise DetectorError(
            f"{name} is a {config.model_type} model, not Privacy Filter; use --piiguard=hf:{name}"
        )
    decoder, decoding = _decoder(spec, options, checkpoint, config)
    tokenizer, declared_length = load_tokenizer(checkpoint, config.model_type)
    dtype = getattr(torch, options.dtype)
    network: Network
    if privacy_filter:
        network = PackedNetwork(load_privacy_filter(checkpoint, config, dtype, device), options.batch_tokens)
    else:
        model = load_model(checkpoint, config, dtype, device)
        network = PaddedNetwork(model, tokenizer, declared_length, options.batch_tokens)

    settings = {
        "model": checkpoint.name,
        "revision": checkpoint.commit,
        "device": device,
        "dtype": options.dtype,
        "batch_tokens": options.batch_tokens,
        **decoding,
        **versions_of("torch", "transformers", "tokenizers"),
    }
    notes = notes_on(checkpoint, calibrated=privacy_filter)
    setup = Setup({key: str(value) for key, value in settings.items() if value}, notes)
    return TokenClassifier(tokenizer, network, decoder, setup)


def _decoder(
    spec: Spec, options: NeuralOptions, checkpoint: Checkpoint, config: Any
) -> tuple[Decoder, dict[str, str]]:
    """Returns the decoder for the options and the model's tags, and its settings for the baseline."""
    names = [name for _, name in sorted(config.id2label.items())]
    if "O" not in names:
        raise DetectorError(
            f"{checkpoint.folder / 'config.json'}: id2label must name tags such as O and B-PER, "
            f"but has no O: {', '.join(names[:5])}"
        )
    scheme = TagScheme(names)
    decode = options.decode or ("viterbi" if scheme.marks_ends else "argmax")
    if decode == "viterbi" and not scheme.marks_ends:
        raise (spec.place / "decode").error(
            f"viterbi needs BIOES or BILOU tags, which {checkpoint.name} lacks"
        )
    if decode == "argmax" and options.biases:
        raise (spec.place / "biases").error("only Viterbi has biases, and this detector decodes by argmax")
    biases = {**read_calibration(checkpoint.folder), **options.biases} if decode == "viterbi" else {}
    privacy_filter = config.model_type == PRIVACY_FILTER
    subwords = options.subwords or ("each" if privacy_filter else "first")
    viterbi = Viterbi(scheme, biases) if decode == "viterbi" else None
    settings = {
        "decode": decode,
        "subwords": subwords,
        "biases": ", ".join(f"{name}={value}" for name, value in sorted(biases.items()) if value),
    }
    return Decoder(scheme, viterbi, by_word=subwords == "first", scored=not privacy_filter), settings
