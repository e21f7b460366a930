"""Puts a detector together from a checkpoint and the user's options."""

from typing import Any

import torch

from ...errors import DetectorError
from ..base import Setup, Spec, versions_of
from ..devices import resolve_device
from .calibration import read_calibration
from .checkpoint import Checkpoint, find_checkpoint
from .decoding import Decoder
from .detector import TokenClassifier
from .loading import PRIVACY_FILTER, load_config, load_model, load_privacy_filter, load_tokenizer
from .network import Network
from .options import Options
from .packed import PackedNetwork
from .padded import PaddedNetwork
from .survey import notes_on
from .tags import Scheme
from .viterbi import Viterbi


def assemble(
    spec: Spec, name: str, options: Options, *, privacy_filter_only: bool = False
) -> TokenClassifier:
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
    spec: Spec, options: Options, checkpoint: Checkpoint, config: Any
) -> tuple[Decoder, dict[str, str]]:
    """The decoder, and its settings for the baseline."""
    names = [name for _, name in sorted(config.id2label.items())]
    if "O" not in names:
        raise DetectorError(
            f"{checkpoint.folder / 'config.json'}: id2label must name tags such as O and B-PER, "
            f"but has no O: {', '.join(names[:5])}"
        )
    scheme = Scheme(names)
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
