"""Loads a checkpoint with transformers, and refuses one that would not run as it was trained."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import safe_open
from tokenizers import Tokenizer

from ...errors import DetectorError, PiiguardError, require
from .checkpoint import Checkpoint, first_line

PRIVACY_FILTER = "openai_privacy_filter"
_PLAIN_SETTINGS = {
    "backend", "tokenizer_class", "model_input_names", "model_max_length", "max_length", "stride",
    "truncation_side", "truncation_strategy",
}  # fmt: skip
"""These settings of tokenizer_config.json change no token, given that we neither truncate nor pad."""
_ADDITIONS = ("added_tokens.json", "special_tokens_map.json")


@contextmanager
def _reading(checkpoint: Checkpoint, part: str) -> Iterator[None]:
    """Turns any failure to load a part of a checkpoint into a `DetectorError` that names the part."""
    try:
        yield
    except PiiguardError:
        raise
    except Exception as error:  # a damaged file raises whatever its parser does
        raise DetectorError(f"{checkpoint.folder}: cannot load {part}: {first_line(error)}") from None


def load_config(checkpoint: Checkpoint) -> Any:
    """Loads a checkpoint's config, so that no code comes with it or is fetched for it."""
    if not (checkpoint.folder / "config.json").exists():
        raise DetectorError(f"{checkpoint.folder}: has no config.json, so it is no transformers checkpoint")
    with _reading(checkpoint, "config.json"):
        stored, _ = transformers.PreTrainedConfig.get_config_dict(checkpoint.folder)
        if stored.get("model_type") == "privacy_filter":
            raise DetectorError(
                f"{checkpoint.folder}: is in OpenAI's own format, not in that of transformers"
            )
        config = transformers.AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)
    # These three settings can make transformers fetch kernels, which are code, from the Hub.
    if getattr(config, "quantization_config", None):
        raise DetectorError(f"{checkpoint.folder}: quantised checkpoints are not supported")
    for name in ("_attn_implementation", "_experts_implementation"):
        require("transformers", config, f"PreTrainedConfig.{name}")
        setattr(config, name, None)
    return config


def load_tokenizer(checkpoint: Checkpoint, model_type: str = "") -> tuple[Tokenizer, int]:
    """Returns the tokenizer, set neither to truncate nor to pad, and the longest input that it declares."""
    with _reading(checkpoint, "the tokenizer"):
        if model_type == PRIVACY_FILTER and (plain := _plain_tokenizer(checkpoint.folder)):
            return plain
        wrapper: Any = transformers.AutoTokenizer.from_pretrained(checkpoint.folder, trust_remote_code=False)
    tokenizer = getattr(wrapper, "backend_tokenizer", None)
    if tokenizer is None:
        raise DetectorError(f"{checkpoint.folder}: the tokenizer gives no offsets; it needs a tokenizer.json")
    # Without its files, transformers builds a tokenizer to which every word is unknown.
    if tokenizer.get_vocab_size() <= len(wrapper.all_special_tokens) + 1:
        raise DetectorError(f"{checkpoint.folder}: the tokenizer's files are missing")
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer, int(wrapper.model_max_length)


def _plain_tokenizer(folder: Path) -> tuple[Tokenizer, int] | None:
    """Loads tokenizer.json directly, or returns None if transformers might change something in it.

    This reads the file once, where transformers would read and copy it only to leave it as it is.
    """
    path, settings_path = folder / "tokenizer.json", folder / "tokenizer_config.json"
    if not (path.exists() and settings_path.exists()) or any((folder / name).exists() for name in _ADDITIONS):
        return None
    settings = json.loads(settings_path.read_bytes())
    special = {key: settings.pop(key) for key in list(settings) if key.endswith("_token")}
    if settings.get("tokenizer_class") != "TokenizersBackend" or settings.keys() - _PLAIN_SETTINGS:
        return None
    tokenizer = Tokenizer.from_file(str(path))
    added = [token.content for token in tokenizer.get_added_tokens_decoder().values() if token.special]
    if not all(token in added for token in special.values()):
        return None
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer, int(settings.get("model_max_length", sys.maxsize))


def load_model(checkpoint: Checkpoint, config: Any, dtype: torch.dtype, device: str) -> Any:
    """Loads a token classifier onto a device, and refuses it if any of its tensors would be random."""
    with _reading(checkpoint, "the weights"):
        model, info = transformers.AutoModelForTokenClassification.from_pretrained(
            checkpoint.folder, config=config, dtype=dtype, trust_remote_code=False, output_loading_info=True
        )
    if missing := sorted(info["missing_keys"]):
        raise DetectorError(
            f"{checkpoint.folder}: not a trained token classifier; "
            f"{len(missing)} of its tensors would be random, among them {missing[0]}"
        )
    with _reading(checkpoint, f"the weights onto {device}"):
        return model.to(device)


def load_privacy_filter(checkpoint: Checkpoint, config: Any, dtype: torch.dtype, device: str) -> Any:
    """Loads Privacy Filter, with less memory where that is possible.

    On the CPU, bfloat16 experts and embeddings stay mapped from the file, and are widened when used. They are
    99% of the weights, so this halves the memory, workers share it, and no result changes.
    """
    with _reading(checkpoint, "the weights"):
        mapped = device == "cpu" and dtype == torch.float32 and _stored_as_bfloat16(checkpoint.folder)
    model = load_model(checkpoint, config, torch.bfloat16 if mapped else dtype, device)
    if mapped:
        embeddings = model.get_input_embeddings()
        embeddings.register_forward_hook(lambda module, inputs, output: output.float())
        for parameter in model.parameters():
            if parameter.dim() < 3 and parameter is not embeddings.weight:
                parameter.data = parameter.data.float()
    return model


def _stored_as_bfloat16(folder: Path) -> bool:
    """Tells whether all of a checkpoint's weights are stored as bfloat16.

    It leaves out the attention sinks, which transformers always loads as float32.
    """
    dtypes: set[str] = set()
    for path in folder.glob("model*.safetensors"):
        with safe_open(path, "pt") as file:
            names = file.keys()
            dtypes.update(file.get_slice(name).get_dtype() for name in names if not name.endswith(".sinks"))
    return dtypes == {"BF16"}
