"""Reads the Viterbi biases that ship with a checkpoint."""

import json
from collections.abc import Mapping
from pathlib import Path

from ...config.tables import Place, read_value
from ...errors import DetectorError, PiiguardError
from .options import check_biases

CALIBRATION = "viterbi_calibration.json"


def read_calibration(folder: Path) -> dict[str, float]:
    """A checkpoint without the file has no biases."""
    path = folder / CALIBRATION
    if not path.exists():
        return {}
    try:
        table = json.loads(path.read_bytes())["operating_points"]["default"]["biases"]
        stored = read_value(Mapping[str, float], table, Place(keys=("biases",)))
        biases = {key.removeprefix("transition_bias_"): value for key, value in stored.items()}
        check_biases(biases, Place(keys=("biases",)))
    except (KeyError, TypeError):
        raise DetectorError(f"{path}: has no operating_points.default.biases") from None
    except (OSError, ValueError, PiiguardError) as error:
        raise DetectorError(f"{path}: {error}") from None
    return biases
