"""Reads the user's analyzer YAML strictly. Presidio would answer most mistakes with its English defaults."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...config.tables import Place
from ...errors import ConfigError, suggest
from .models import BLANK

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


class _File(NamedTuple):
    path: Path
    lines: dict[str, int]
    """Where each top-level key stands."""
    values: dict[str, Any]


class UserConfig:
    """One analyzer file, or Presidio's set-up in up to three: analyzer, NLP engine and recognizers."""

    def __init__(self, paths: Sequence[Path], place: Place) -> None:
        if not paths:
            raise place.error("names no file")
        self.paths = paths
        self.values: dict[str, Any] = {}
        self._origins: dict[str, str] = {}
        files = [_read(path, place) for path in paths]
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
        """Changes with the settings, and not with comments or line endings."""
        return "sha256:" + hashlib.sha256(ascii(self.values).encode()).hexdigest()[:12]

    def error(self, message: str, key: str) -> ConfigError:
        origin = self._origins.get(key, f"{self.paths[0]}:1")
        return ConfigError(f"{origin}: {key}: {message}")

    def require(self, languages: Sequence[str]) -> None:
        for key, known in (("supported_languages", self._languages), ("nlp_configuration", self._models)):
            if absent := [language for language in languages if language not in known]:
                ready = ",".join(language for language in self._models if language in self._languages)
                narrow = f", or run only its languages: --piiguard-lang={ready}" if ready else ""
                raise self.error(f"has no {', '.join(absent)}; add to it{narrow}", key)

    def model(self, language: str) -> str:
        self.require([language])
        name = self._models[language]["model_name"]
        if name == BLANK and self._engine == "spacy":
            raise self.error(f"the spacy engine has no model {BLANK!r}", "nlp_configuration")
        return BLANK if self._engine == "no_op" else name

    def for_language(self, language: str) -> dict[str, Any]:
        """The same settings, less the other languages' models."""
        if "nlp_configuration" not in self.values:
            return self.values
        nlp = {**self.values["nlp_configuration"], "models": [self._models[language]]}
        return {**self.values, "nlp_configuration": nlp}


def _read(path: Path, place: Place) -> _File:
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
    return _File(path, {key.value: key.start_mark.line + 1 for key, _ in root.value}, values)


def _as_analyzer_keys(values: dict[str, Any]) -> dict[str, Any]:
    """The file of an NLP engine or of recognizers is one section of an analyzer file."""
    if values.keys() & {"nlp_configuration", "recognizer_registry", "default_score_threshold"}:
        return values
    if "nlp_engine_name" in values:
        return {"nlp_configuration": values}
    return {"recognizer_registry": values} if "recognizers" in values else values


def _is_model(model: object) -> bool:
    return isinstance(model, dict) and all(
        isinstance(model.get(key), str) for key in ("lang_code", "model_name")
    )
