"""Finds a checkpoint's files: in a folder, on the Hugging Face Hub, or in the Hub's cache."""

import os
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import HfApi, snapshot_download
from huggingface_hub.errors import RevisionNotFoundError

from ...errors import DetectorError, http_status, hub_advice
from ..base import Spec
from .calibration import CALIBRATION

HUB_TIMEOUT = 5.0

# In these patterns * also matches a slash, so none starts with it: subfolders hold copies of the weights.
_SMALL_FILES = [
    "config.json", CALIBRATION, "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json",
    "added_tokens.json", "vocab.txt", "vocab.json", "merges.txt", "tokenizer.model", "spm.model",
    "spiece.model", "sentencepiece.bpe.model",
]  # fmt: skip
_SAFETENSORS = ["model.safetensors", "model.safetensors.index.json", "model-*-of-*.safetensors"]
_PICKLES = ["pytorch_model.bin", "pytorch_model.bin.index.json", "pytorch_model-*-of-*.bin"]


class Checkpoint(NamedTuple):
    folder: Path
    name: str
    """The Hub id, or the folder's name."""
    commit: str | None = None
    notes: tuple[str, ...] = ()


def find_checkpoint(spec: Spec, model: str, revision: str | None) -> Checkpoint:
    folder = Path(os.path.abspath(spec.folder / os.path.expanduser(model)))
    if folder.is_dir():
        if revision is not None:
            raise (spec.place / "revision").error(f"is for a model on the Hub, and {model} is a folder")
        return Checkpoint(folder, folder.name)
    if folder.exists():
        raise DetectorError(f"{folder} is a file; name the folder that holds config.json and the weights")
    if model.startswith((".", "~")) or model.count("/") > 1 or Path(model).is_absolute():
        raise DetectorError(f"{folder}: no such folder")
    try:
        return _download(model, revision)
    except RevisionNotFoundError:
        raise (spec.place / "revision").error(f"{model} has no revision {revision!r}") from None
    except Exception as error:  # the Hub's client raises those of whichever HTTP library it uses
        cached, status = _from_cache(model, revision), http_status(error)
        if cached and hub_advice(error):  # it would stay the old revision for good, and hide an upgrade
            raise DetectorError(
                f"the Hub refused {model} (HTTP {status}){hub_advice(error)}\n"
                "to run the cached copy, which may be an older revision: HF_HUB_OFFLINE=1"
            ) from None
        if cached:
            cause = f"answered HTTP {status}" if status else "was not reached"
            return cached._replace(notes=(f"the Hub {cause}, so {model} is the cached copy",))
        raise DetectorError(
            f"cannot get {model}: it is no folder here, and the download failed ({first_line(error)})"
            f"{hub_advice(error)}\n"
            f"to use a copy: --piiguard={spec.kind}:FOLDER, where FOLDER holds config.json, "
            "the weights and the tokenizer"
        ) from None


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _download(model: str, revision: str | None) -> Checkpoint:
    # snapshot_download alone has no time limit where a firewall drops the packets.
    info = HfApi().model_info(model, revision=revision, timeout=HUB_TIMEOUT)
    listed = {file.rfilename for file in info.siblings or ()}
    weights = _PICKLES if listed.isdisjoint(_SAFETENSORS) else _SAFETENSORS
    folder = Path(snapshot_download(model, revision=revision, allow_patterns=_SMALL_FILES + weights))
    return Checkpoint(folder, model, folder.name)


def _from_cache(model: str, revision: str | None) -> Checkpoint | None:
    try:
        wanted = _SMALL_FILES + _SAFETENSORS
        folder = Path(
            snapshot_download(model, revision=revision, allow_patterns=wanted, local_files_only=True)
        )
    except (OSError, ValueError):
        return None
    if not any(any(folder.glob(pattern)) for pattern in _SAFETENSORS + _PICKLES):
        return None
    return Checkpoint(folder, model, folder.name)
