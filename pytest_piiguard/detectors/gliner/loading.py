"""Loads a GLiNER checkpoint, and says which one it is."""

import re
from pathlib import Path
from typing import Any

import torch
from gliner import GLiNER
from huggingface_hub import hf_hub_download

from ...errors import DetectorError, hub_advice
from ..base import Spec
from ..digests import digest_of_files
from ..neural.checkpoint import Checkpoint, find_checkpoint, first_line

CONFIG = "gliner_config.json"


def find(spec: Spec, name: str, revision: str | None) -> Checkpoint:
    """For a folder, `commit` is a digest of its files."""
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
    """By itself the library leaves a weight that the file lacks at its random start, and says nothing."""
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
