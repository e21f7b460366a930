"""Defines the interface of an adapter, which is given a `Spec` and gives back a `Detector`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ..config.settings import FOR_CODE, Frames, Limits
from ..config.tables import ConfigPlace, read_table
from ..errors import ConfigError, DetectorError, install_command
from ..model import Answer, Document, Policy, Prediction, with_policies
from .policy import NO_POLICY, GuardPolicy

if TYPE_CHECKING:
    from ..carriers.base import Carrier

T = TypeVar("T")

TAKES = "takes"
"""This key names the carrier, in a detector's table, in `Setup.versions` and so in a baseline."""
TEXT = "text"
CONTAINERS_IN_USE = "containers"
"""This key of `Setup.versions` lists the containers of Python's in which a carrier sends texts."""
APIS = "apis"
"""This key of `Setup.versions` lists the APIs that a gateway is tested in, unless that is only chat."""
FRAMES = "frames"


@dataclass(frozen=True)
class Spec:
    """Describes a detector as the user asked for it: `--piiguard=hf:my/model` is `Spec("hf", "my/model")`."""

    kind: str
    """This names the adapter, such as "presidio" or "opf"."""
    argument: str = ""
    """This is what follows the colon, such as a model id, or the user's whole `module:attribute`."""
    options: Mapping[str, Any] = field(default_factory=dict)
    place: ConfigPlace = field(default_factory=ConfigPlace)
    """This is where the options stand in the config."""
    device: str = "auto"
    languages: tuple[str, ...] = ()
    """These are the languages of this run, so that one error can name every model that is missing."""
    folder: Path = field(default_factory=Path.cwd)
    """A path in `argument` is relative to this folder."""
    config_folder: Path = field(default_factory=Path.cwd)
    """The path of an API's file is relative to this folder."""
    policy: GuardPolicy = NO_POLICY
    limits: Limits = FOR_CODE
    takes: str = TEXT
    """This is the shape of its input: plain text, or the name of a carrier."""
    frames: Frames = "pandas"
    """A guard that takes a table gets the frames of this library."""

    def read_options(self, shape: type[T]) -> T:
        """Checks the options against a dataclass, and builds it. A `threshold` must be from 0 to 1."""
        options = read_table(shape, self.options, self.place)
        if not 0 <= (getattr(options, "threshold", None) or 0) <= 1:
            raise (self.place / "threshold").error("must be between 0 and 1")
        return options

    def option_path(self, value: str) -> Path:
        """Returns the path that an option names, which is relative to the config file."""
        return (self.place.path.parent if self.place.path else self.folder) / value

    def require_cpu(self) -> None:
        """Raises if the user asked for a device other than the CPU."""
        if self.device not in ("auto", "cpu"):
            raise ConfigError(f"--piiguard-device={self.device}: this detector cannot be put on that device")


class Setup(NamedTuple):
    """Says what a detector runs with in one language, such as `Setup({"spacy": "3.8.7"})`."""

    versions: Mapping[str, str]
    """This names its libraries, models, revision, device, dtype and options.

    It is kept with the baseline, so it must hold no paths and no dates.
    """
    notes: tuple[str, ...] = ()
    """These are limits of the detector that the summary should state."""
    labelled: bool = True
    """This is false for a redactor, which shows what it hid but not as what.

    A redactor's label is always `entities.REDACTED`.
    """
    policies: tuple[Policy, ...] = ()
    """The gate adds these from the detector's table. No adapter sets them."""

    @property
    def summary(self) -> dict[str, str]:
        """Returns the versions and the policies together, as a report lists them."""
        return with_policies(self.versions, self.policies)


class Detector(ABC):
    """Finds PII in documents.

    To add one, write a module with `load(spec)`, like `regex.py`, and give it a row in `registry.ADAPTERS`.
    """

    batch_size: int = 1
    """A call gets up to this many documents. The runner cuts the same batches on every run."""
    declares_version: bool = False
    """If true, it can change unseen, so only the user's `versions["version"]` vouches for a cached result."""
    cacheable: bool = True
    takes_language: bool = True
    """This is false if it does the same in every language, so that one search for probes serves all."""
    policy: GuardPolicy = NO_POLICY
    """This says what it may do besides masking. The registry sets it."""
    has_seen_private_text: bool = False
    """The gate sets this. A guard may keep what it is given, and quote it when it fails on another text."""
    carrier: "Carrier | None" = None
    """This packs each document, for a guard that takes more than plain text."""

    @abstractmethod
    def prepare(self, language: str) -> Setup:
        """Loads whatever a language needs, and returns the setup. It may be called again, and is untimed."""

    def whole_batches(self, documents: int) -> int:
        """Rounds a number of documents up to whole batches, so that cutting there changes no batch."""
        return -(-documents // self.batch_size) * self.batch_size

    def load_now(self, language: str) -> None:  # noqa: B027
        """Loads the model before a batch that the cache lacks. Only `LazyDetector` has put that off."""

    @abstractmethod
    def answer(self, documents: Sequence[Document]) -> Sequence[Answer]:
        """Returns one answer for each document. They are all in one language.

        A failure raises: it is never an empty answer.
        """

    def exercise(self, document: Document) -> None:
        """Has the detector do its work, and does none of ours on the answer, so that it can be timed."""
        self.answer([document])

    def resume(self) -> None:  # noqa: B027
        """Gets ready to go on after it has failed on a public text that is in no corpus, or raises."""

    def connect(self, recorded: Sequence[str] | None = None) -> None:  # noqa: B027
        """Checks that a gateway can be tested. `recorded` are the APIs of its baseline, if it has one."""

    def settle(self) -> None:  # noqa: B027
        """Ends a run of texts, before their answers are scored. It raises if those cannot be trusted."""

    def close(self) -> None:  # noqa: B027
        """Ends any process that it has started."""

    def saved_replies(self) -> Sequence[tuple[str, str]] | None:
        """Returns texts with their redacted forms, if it only repeats saved ones and cannot be asked."""
        return None

    def with_containers(self, containers: Sequence[str]) -> "Detector":
        """Returns the same guard with a carrier that also uses these of Python's containers, if it can."""
        return self

    def whole(self) -> "Detector":
        """Returns the detector that this is the plainest form of, or else itself."""
        return self

    def plainest(self) -> "Detector":
        """Returns the same detector, with nothing varied by a carrier."""
        return self


class SpanDetector(Detector):
    """Finds spans in plain text, and so never refuses or redacts."""

    @abstractmethod
    def detect_batch(self, texts: Sequence[str], language: str) -> Sequence[Sequence[Prediction]]:
        """Returns the predictions for each text."""

    def answer(self, documents: Sequence[Document]) -> list[Answer]:
        texts = [document.text for document in documents]
        return list(map(Answer, self.detect_batch(texts, documents[0].language_for_detectors)))


def versions_of(*distributions: str) -> dict[str, str]:
    """Returns the installed version of each package, for `Setup.versions`.

    An example is `versions_of("spacy", "torch")`.
    """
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
