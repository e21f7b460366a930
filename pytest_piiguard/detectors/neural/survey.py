"""What can change about a model without a change to the config or the packages. It imports no torch."""

from ..base import Setup, Spec
from ..devices import resolve_device
from ..digests import digest_of
from .calibration import CALIBRATION, read_calibration
from .checkpoint import Checkpoint, find_checkpoint


def survey_model(spec: Spec, name: str, revision: str | None) -> Setup:
    """The device, the commit that the Hub now serves, and the biases, which a partial copy may lack."""
    facts = {"device": resolve_device(spec.device).partition(":")[0]}
    checkpoint = find_checkpoint(spec, name, revision)
    if checkpoint.commit:
        facts["revision"] = checkpoint.commit
        facts["calibration"] = digest_of(read_calibration(checkpoint.folder))
    return Setup(facts, notes_on(checkpoint, calibrated=spec.kind == "opf"))


def notes_on(checkpoint: Checkpoint, *, calibrated: bool) -> tuple[str, ...]:
    """`calibrated` says that the whole checkpoint would have biases."""
    if checkpoint.notes and calibrated and not (checkpoint.folder / CALIBRATION).exists():
        lack = f"that copy has no {CALIBRATION}, so the checkpoint's own biases count as 0"
        return (*checkpoint.notes, lack)
    return checkpoint.notes
