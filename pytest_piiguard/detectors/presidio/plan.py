"""Turns the options into a plan for running Presidio, and checks that everything it needs is installed.

The plan says which spaCy model each language gets, and `require` says how to install what is missing.
`UserConfig` reads the user's analyzer YAML strictly, since Presidio would answer most mistakes with its
English defaults. This module imports neither Presidio nor spaCy.
"""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from ...config.tables import ConfigPlace
from ...errors import ConfigError, DetectorError, install_command, suggest
from ..base import Spec

THRESHOLD = 0.4
STOCK_MODEL = "en_core_web_lg"

BLANK = "blank"
"""This stands for no trained model, with which Presidio runs only its patterns."""

# The languages for which spaCy 3.8 publishes trained pipelines.
PUBLISHED = frozenset((
    "ca", "da", "de", "el", "en", "es", "fi", "fr", "hr", "it", "ja", "ko",
    "lt", "mk", "nb", "nl", "pl", "pt", "ro", "ru", "sl", "sv", "uk", "zh",
))  # fmt: skip

_KEYS = (
    "supported_languages",
    "default_score_threshold",
    "nlp_configuration",
    "recognizer_registry",
    "context_aware_enhancer",
)
# The other engines fetch their models from a hub.
_ENGINES = ("spacy", "slim", "no_op")
_DEFAULT_MODELS = [{"lang_code": "en", "model_name": "en_core_web_lg"}]


@dataclass(frozen=True)
class StockOptions:
    """Holds what the config can set for `presidio-en`."""

    threshold: float | None = None


@dataclass(frozen=True)
class PresidioOptions(StockOptions):
    """Holds what the config can set for `presidio`."""

    models: Mapping[str, str] = field(default_factory=dict)
    """This maps a language to its spaCy model: a package, a folder or "blank"."""
    config: str | tuple[str, ...] | None = None
    """This names one or more of Presidio's own YAML files."""
    checksums: bool = False
    """If true, the `rules` detector runs too, and replaces Presidio's recognizers of numbers."""


class UserConfig:
    """Holds the user's own YAML for Presidio, checked and merged into the keys of an analyzer file.

    It is one analyzer file, or Presidio's set-up in up to three: analyzer, NLP engine and recognizers.
    """

    def __init__(self, paths: Sequence[Path], place: ConfigPlace) -> None:
        if not paths:
            raise place.error("names no file")
        self.paths = paths
        self.values: dict[str, Any] = {}
        self._origins: dict[str, str] = {}
        files = [_read_yaml(path, place) for path in paths]
        for file in files:
            for key, value in _as_analyzer_keys(file.values).items():
                earlier = self._origins.get(key)
                self._origins[key] = f"{file.path}:{file.lines.get(key, 1)}"
                if earlier:
                    raise self.error(f"is also set in {earlier}", key)
                if key not in _KEYS:
                    raise self.error(f"unknown key; {suggest(str(key), _KEYS)}", key)
                self.values[key] = value
        self._engine, self._models = self._read_engine()
        has_analyzer_file = any(file.values == _as_analyzer_keys(file.values) for file in files)
        if not has_analyzer_file:
            self.values["supported_languages"] = list(self._models)

        self._languages = self.values.get("supported_languages", ["en"])
        if not isinstance(self._languages, list):
            raise self.error("must be a list", "supported_languages")
        threshold = self.values.get("default_score_threshold", 0)
        if type(threshold) not in (int, float) or not 0 <= threshold <= 1:
            raise self.error("must be a number between 0 and 1", "default_score_threshold")

    def _read_engine(self) -> tuple[str, dict[str, dict[str, str]]]:
        """Returns the name of the NLP engine, and the entry of each language's model."""
        nlp = self.values.get("nlp_configuration", {"nlp_engine_name": "spacy", "models": _DEFAULT_MODELS})
        if not isinstance(nlp, dict) or nlp.get("nlp_engine_name") not in _ENGINES:
            raise self.error(
                f"nlp_engine_name must be one of {', '.join(_ENGINES)}; for another engine, build the"
                " AnalyzerEngine in your own code and use --piiguard=module:attribute",
                "nlp_configuration",
            )
        models = nlp.get("models")
        if not isinstance(models, list) or not all(map(_is_model, models)):
            raise self.error("models must be a list of lang_code and model_name", "nlp_configuration")
        return nlp["nlp_engine_name"], {model["lang_code"]: model for model in models}

    @property
    def digest(self) -> str:
        """Gives a digest that changes with the settings, and not with comments or line endings."""
        return "sha256:" + hashlib.sha256(ascii(self.values).encode()).hexdigest()[:12]

    def error(self, message: str, key: str) -> ConfigError:
        """Returns an error that names the file and the line at which a key is set."""
        origin = self._origins.get(key, f"{self.paths[0]}:1")
        return ConfigError(f"{origin}: {key}: {message}")

    def require(self, languages: Sequence[str]) -> None:
        """Raises unless each language is listed as supported and has a model."""
        for key, known in (("supported_languages", self._languages), ("nlp_configuration", self._models)):
            if absent := [language for language in languages if language not in known]:
                ready = ",".join(language for language in self._models if language in self._languages)
                narrow = f", or run only its languages: --piiguard-lang={ready}" if ready else ""
                raise self.error(f"has no {', '.join(absent)}; add to it{narrow}", key)

    def model(self, language: str) -> str:
        """Returns the spaCy model of a language, or `BLANK` if the engine uses none."""
        self.require([language])
        name = self._models[language]["model_name"]
        if name == BLANK and self._engine == "spacy":
            raise self.error(f"the spacy engine has no model {BLANK!r}", "nlp_configuration")
        return BLANK if self._engine == "no_op" else name

    def for_language(self, language: str) -> dict[str, Any]:
        """Returns the same settings without the other languages' models, so that those are not loaded."""
        if "nlp_configuration" not in self.values:
            return self.values
        nlp = {**self.values["nlp_configuration"], "models": [self._models[language]]}
        return {**self.values, "nlp_configuration": nlp}


@dataclass(frozen=True)
class PresidioPlan:
    """Says how Presidio is to be set up, before anything of it is imported."""

    spec: Spec
    options: PresidioOptions
    config: UserConfig | None = None

    @property
    def stock(self) -> bool:
        """Tells whether stock English Presidio is to run, whatever the language of the text."""
        return self.spec.kind == "presidio-en"

    def model(self, language: str) -> str:
        """Returns the spaCy model for a language: a package, a folder, or `BLANK`."""
        if self.stock:
            return STOCK_MODEL
        if self.config:
            return self.config.model(language)
        if (chosen := self.options.models.get(language)) is None:
            return largest(language)
        if chosen == BLANK or is_installed(chosen):
            return chosen
        folder = self.spec.option_path(chosen)
        return str(folder) if folder.is_dir() or not chosen.isidentifier() else chosen


def read_plan(spec: Spec) -> PresidioPlan:
    """Reads the options into a plan, and raises if anything that the run's languages need is missing."""
    if spec.kind == "presidio-en":
        options = PresidioOptions(spec.read_options(StockOptions).threshold)
    else:
        options = spec.read_options(PresidioOptions)
    for language in options.models:
        if options.config is not None:
            raise (spec.place / "models").error("cannot be used with config, which names its own models")
        if not (language.isalpha() and language.islower() and len(language) <= 3):
            raise (spec.place / "models" / language).error("must be a language code, such as pl")

    config = None
    if options.config is not None:
        require({})  # PyYAML comes with Presidio
        names = [options.config] if isinstance(options.config, str) else options.config
        config = UserConfig([spec.option_path(name) for name in names], spec.place / "config")
        config.require(spec.languages)
    plan = PresidioPlan(spec, options, config)
    needed = {language: plan.model(language) for language in spec.languages}
    require({"en": STOCK_MODEL} if plan.stock else needed, can_be_blank=not (plan.stock or config))
    return plan


def is_installed(distribution: str) -> bool:
    """Tells whether a distribution is installed, without importing it."""
    try:
        metadata.distribution(distribution)
    except (metadata.PackageNotFoundError, ValueError):
        return False
    return True


def largest(language: str) -> str:
    """Returns the largest installed spaCy model of a language, or else the one to install.

    It returns `BLANK` if spaCy publishes none.
    """
    if language not in PUBLISHED:
        return BLANK
    genre = "web" if language in ("en", "zh") else "news"
    names = [f"{language}_core_{genre}_{size}" for size in ("lg", "md", "sm")]
    return next(filter(is_installed, names), names[0])


def require(models: Mapping[str, str], *, can_be_blank: bool = False) -> None:
    """Raises one error for all that is missing: Presidio, each language's model, what the models need."""
    problems, commands = [], []
    if not find_spec("presidio_analyzer") or not find_spec("spacy"):
        problems.append("this detector needs presidio-analyzer, which is not installed")
        commands.append(install_command("presidio"))
    missing = [language for language, model in models.items() if _install_steps(model)]
    if missing:
        problems.append(f"the spaCy model is missing or incomplete for {', '.join(missing)}")
        for language in missing:
            commands += _install_steps(models[language])
    if not problems:
        return
    lines = [*problems, "to install:", *(f"  {command}" for command in dict.fromkeys(commands))]
    if missing and (ready := [language for language in models if language not in missing]):
        lines.append(f"or run only the other languages: --piiguard-lang={','.join(ready)}")
    elif len(missing) > 1:
        lines.append(f"to need fewer, name your languages, as in --piiguard-lang={missing[0]}")
    if missing and can_be_blank:
        blanks = ", ".join(f'{language} = "{BLANK}"' for language in missing)
        lines.append(f"or run patterns only, with the detector's option models = {{ {blanks} }}")
    raise DetectorError("\n".join(lines))


def _install_steps(model: str) -> list[str]:
    """Returns the commands that would make a model usable. There are none if it is ready."""
    if model == BLANK or Path(model).is_dir():
        return []
    if not model.isidentifier():
        return [f"# put a spaCy pipeline in the folder {model}"]
    if not is_installed(model):
        return [f"python -m spacy download {model}"]
    # The Chinese and Ukrainian models need packages of their own.
    needs = [re.split(r"[^\w.-]", one)[0] for one in metadata.requires(model) or () if ";" not in one]
    return [f"pip install {name}" for name in needs if name != "spacy" and not is_installed(name)]


class _YamlFile(NamedTuple):
    """Holds one of the user's YAML files."""

    path: Path
    lines: dict[str, int]
    """This maps each top-level key to the line at which it stands."""
    values: dict[str, Any]


def _read_yaml(path: Path, place: ConfigPlace) -> _YamlFile:
    """Reads a YAML file that must hold a mapping. An error names the line."""
    import yaml

    try:
        source = path.read_bytes()
        root: Any = yaml.compose(source, yaml.SafeLoader)
        values = yaml.safe_load(source)
    except OSError as error:
        raise place.error(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ConfigError(f"{path}:{line}: not valid YAML: {error.problem}") from None
    except yaml.reader.ReaderError as error:
        line = source.count(b"\n", 0, error.position) + 1
        raise ConfigError(f"{path}:{line}: not valid YAML: {error.reason}; save it as UTF-8") from None
    if not isinstance(values, dict):
        raise ConfigError(f"{path}:1: must be a mapping with Presidio's analyzer keys: {', '.join(_KEYS)}")
    return _YamlFile(path, {key.value: key.start_mark.line + 1 for key, _ in root.value}, values)


def _as_analyzer_keys(values: dict[str, Any]) -> dict[str, Any]:
    """Returns a file's settings as an analyzer file would have them.

    The file of an NLP engine or of recognizers is one section of an analyzer file.
    """
    if values.keys() & {"nlp_configuration", "recognizer_registry", "default_score_threshold"}:
        return values
    if "nlp_engine_name" in values:
        return {"nlp_configuration": values}
    return {"recognizer_registry": values} if "recognizers" in values else values


def _is_model(model: object) -> bool:
    return isinstance(model, dict) and all(
        isinstance(model.get(key), str) for key in ("lang_code", "model_name")
    )
