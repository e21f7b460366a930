"""What every adapter is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ..config.limits import FOR_CODE, Limits
from ..config.tables import Place, read_table
from ..errors import ConfigError, DetectorError, install_command
from ..model import Document, Prediction
from .policy import NO_POLICY, GuardPolicy

if TYPE_CHECKING:
    from ..redaction.carriers.base import Carrier

T = TypeVar("T")

TAKES = "takes"
"""Names the carrier: in a detector's table, in `Setup.versions` and so in a baseline."""
TEXT = "text"


@dataclass(frozen=True)
class Spec:
    """A detector as the user asked for it: `--piiguard=hf:my/model` is `Spec("hf", "my/model")`."""

    kind: str
    """The adapter, such as "presidio" or "opf"."""
    argument: str = ""
    """What follows the colon: a model id, a folder, or the user's `module:attribute`."""
    options: Mapping[str, Any] = field(default_factory=dict)
    place: Place = field(default_factory=Place)
    """Where the options stand in the config."""
    device: str = "auto"
    languages: tuple[str, ...] = ()
    """The languages of this run, so that one error can name every model that is missing."""
    folder: Path = field(default_factory=Path.cwd)
    """What a path in `argument` is relative to."""
    policy: GuardPolicy = NO_POLICY
    limits: Limits = FOR_CODE
    takes: str = TEXT
    """The shape of its input: plain text, or the name of a carrier."""

    def read_options(self, shape: type[T]) -> T:
        """Checks the options against a dataclass, and builds it. A `threshold` is a share."""
        options = read_table(shape, self.options, self.place)
        if not 0 <= (getattr(options, "threshold", None) or 0) <= 1:
            raise (self.place / "threshold").error("must be between 0 and 1")
        return options

    def option_path(self, value: str) -> Path:
        """A path in an option is relative to the config file."""
        return (self.place.path.parent if self.place.path else self.folder) / value

    def require_cpu(self) -> None:
        if self.device not in ("auto", "cpu"):
            raise ConfigError(f"--piiguard-device={self.device}: this detector cannot be put on that device")


class Setup(NamedTuple):
    """What a detector runs with in one language, such as `Setup({"spacy": "3.8.7"})`."""

    versions: Mapping[str, str]
    """Libraries, models, revision, device, dtype, options. Kept with the baseline: no paths, no dates."""
    notes: tuple[str, ...] = ()
    """Limits that the summary should state."""
    labelled: bool = True
    """False for a redactor, which shows what it hid but not as what. Its label is `entities.REDACTED`."""


class Detector(ABC):
    """Finds PII. A new one is a module with `load(spec)`, like `regex.py`, and a row of `ADAPTERS`."""

    batch_size: int = 1
    """Documents per call. The runner cuts each corpus and language the same way on every run."""
    declares_version: bool = False
    """It can change unseen, so only the user's `versions["version"]` vouches for a cached result."""
    cacheable: bool = True
    takes_language: bool = True
    """False if it does the same in every language, so that one search for probes serves them all."""
    policy: GuardPolicy = NO_POLICY
    """What it may do besides masking. The registry sets it."""
    carrier: "Carrier | None" = None
    """Packs each document, for a guard that takes more than plain text."""

    @abstractmethod
    def prepare(self, language: str) -> Setup:
        """Loads whatever the language needs. It may be called again, and is not timed."""

    def wake(self, language: str) -> None:  # noqa: B027
        """Comes before each batch that the cache lacks. Only the cache's own stand-in has work to do here."""

    @abstractmethod
    def detect_batch(self, texts: Sequence[str], language: str) -> Sequence[Sequence[Prediction]]:
        """One sequence of predictions for each text. A failure raises: it is never an empty result."""

    def detect_documents(self, documents: Sequence[Document]) -> Sequence[Sequence[Prediction]]:
        """What the runner calls, with documents of one language. A carrier needs their ids."""
        return self.detect_batch([one.text for one in documents], documents[0].language_for_detectors)

    def exercise(self, document: Document) -> None:
        """Has the detector do its work, and does none of ours on the answer, so that it can be timed."""
        self.detect_documents([document])

    def plainest(self) -> "Detector":
        """The same detector, with nothing varied by a carrier."""
        return self


def versions_of(*distributions: str) -> dict[str, str]:
    """The installed version of each, for `Setup.versions`, as in `versions_of("spacy", "torch")`."""
    return {name: metadata.version(name) for name in distributions}


@contextmanager
def needs_extra(extra: str, what: str = "this detector") -> Iterator[None]:
    """Turns a failed import into the command that installs it: `with needs_extra("opf"): import torch`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise DetectorError(
            f"{what} needs {error.name}, which is not installed\nto install: {install_command(extra)}"
        ) from None
