"""Finds a checkpoint's files: in a folder, on the Hugging Face Hub, or in the Hub's cache.

It also reads the Viterbi biases that ship with a checkpoint. `survey_model` reports what can change about a
model without a change to the config or the packages. This module imports no torch, so that a run from the
cache of results stays quick.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import HfApi, snapshot_download
from huggingface_hub.errors import RevisionNotFoundError

from ...config.tables import ConfigPlace, read_value
from ...errors import DetectorError, PiiguardError, http_status, hub_advice
from ..base import Setup, Spec
from ..devices import resolve_device
from ..libraries import digest_of
from .options import check_biases

HUB_TIMEOUT = 5.0
CALIBRATION = "viterbi_calibration.json"

# In these patterns * also matches a slash, so none starts with it: subfolders hold copies of the weights.
_SMALL_FILES = [
    "config.json", CALIBRATION, "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json",
    "added_tokens.json", "vocab.txt", "vocab.json", "merges.txt", "tokenizer.model", "spm.model",
    "spiece.model", "sentencepiece.bpe.model",
]  # fmt: skip
_SAFETENSORS = ["model.safetensors", "model.safetensors.index.json", "model-*-of-*.safetensors"]
_PICKLES = ["pytorch_model.bin", "pytorch_model.bin.index.json", "pytorch_model-*-of-*.bin"]


class Checkpoint(NamedTuple):
    """Says where a model's files are and which revision they are, with any notes for the summary."""

    folder: Path
    name: str
    """This is the id on the Hub, or the folder's name."""
    commit: str | None = None
    notes: tuple[str, ...] = ()


def find_checkpoint(spec: Spec, model: str, revision: str | None) -> Checkpoint:
    """Returns the checkpoint that `model` names, which is a folder or else an id on the Hub.

    If the Hub cannot be reached, a cached copy is used and a note says so. If the Hub refuses, that is an
    error, since the copy would stay at its old revision for good.
    """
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
    """Returns the first line of an exception's message, or the name of its class if it has none."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _download(model: str, revision: str | None) -> Checkpoint:
    """Downloads the config, the tokenizer and one format of the weights, unless they are cached."""
    # snapshot_download alone has no time limit where a firewall drops the packets.
    info = HfApi().model_info(model, revision=revision, timeout=HUB_TIMEOUT)
    listed = {file.rfilename for file in info.siblings or ()}
    weights = _PICKLES if listed.isdisjoint(_SAFETENSORS) else _SAFETENSORS
    folder = Path(snapshot_download(model, revision=revision, allow_patterns=_SMALL_FILES + weights))
    return Checkpoint(folder, model, folder.name)


def _from_cache(model: str, revision: str | None) -> Checkpoint | None:
    """Returns the copy in the Hub's cache, or None if there is none with weights."""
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


def survey_model(spec: Spec, name: str, revision: str | None) -> Setup:
    """Returns the device, the commit that the Hub now serves, and a digest of the biases.

    The biases are included because a partial copy may lack them. The model is not loaded.
    """
    facts = {"device": resolve_device(spec.device).partition(":")[0]}
    checkpoint = find_checkpoint(spec, name, revision)
    if checkpoint.commit:
        facts["revision"] = checkpoint.commit
        facts["calibration"] = digest_of(read_calibration(checkpoint.folder))
    return Setup(facts, notes_on(checkpoint, calibrated=spec.kind == "opf"))


def notes_on(checkpoint: Checkpoint, *, calibrated: bool) -> tuple[str, ...]:
    """Returns a checkpoint's notes, and one more if it is a cached copy that lacks its biases.

    `calibrated` says that the whole checkpoint would have biases.
    """
    if checkpoint.notes and calibrated and not (checkpoint.folder / CALIBRATION).exists():
        lack = f"that copy has no {CALIBRATION}, so the checkpoint's own biases count as 0"
        return (*checkpoint.notes, lack)
    return checkpoint.notes


def read_calibration(folder: Path) -> dict[str, float]:
    """Returns the Viterbi biases that ship with a checkpoint. One without the file has none."""
    path = folder / CALIBRATION
    if not path.exists():
        return {}
    try:
        table = json.loads(path.read_bytes())["operating_points"]["default"]["biases"]
        stored = read_value(Mapping[str, float], table, ConfigPlace(keys=("biases",)))
        biases = {key.removeprefix("transition_bias_"): value for key, value in stored.items()}
        check_biases(biases, ConfigPlace(keys=("biases",)))
    except (KeyError, TypeError):
        raise DetectorError(f"{path}: has no operating_points.default.biases") from None
    except (OSError, ValueError, PiiguardError) as error:
        raise DetectorError(f"{path}: {error}") from None
    return biases
