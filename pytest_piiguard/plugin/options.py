"""Reads the command line and the config, once for each pytest run."""

import gc
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ..api.cases import Cases
from ..api.detector import PiiDetector
from ..collector import collector_paused
from ..config.settings import Config, load_config
from ..detectors.base import Detector
from ..detectors.registry import ENTRY_POINT, USER_CODE, uses_device
from ..errors import ConfigError
from ..gate.corpora import Flags
from ..gate.items import Rules
from ..text.printing import command_line
from .startup import reads_of, typed_options

if TYPE_CHECKING:
    from ..gate.cache import Cache, Load


@dataclass(frozen=True)
class Options:
    """Gives what the user asked for. Whatever takes time is worked out when it is first needed."""

    _pytest: pytest.Config

    @property
    def folder(self) -> Path:
        return self._pytest.invocation_params.dir

    @cached_property
    def config(self) -> Config:
        return load_config(self.folder, self._pytest.option.piiguard_config)

    @property
    def rules(self) -> Rules:
        settings = self.config.settings
        return Rules(settings.match, settings.bound, settings.regression)

    @cached_property
    def flags(self) -> Flags:
        """Gives what a plan needs to know of the command line."""
        option = self._pytest.option
        languages = [one for text in option.piiguard_lang or () for one in text.split(",") if one.strip()]
        is_whole = self.accept and not self.cause
        names_items = is_whole and any("piiguard::" in one for one in typed_options(self._pytest).file_or_dir)
        return Flags(
            self.folder,
            option.piiguard_corpus or (),
            languages,
            option.piiguard_show_values,
            self.quick,
            records=self.update or self.update_new_only,
            accepts_a_cause=self.cause is not None,
            accepts_all=is_whole and not names_items,
        )

    @property
    def cases(self) -> Cases:
        """Gives the corpora of the fixtures, on the versions that the gated detector has recorded."""
        return Cases(self.config, self.detector.name if self.gates_detector else "")

    @property
    def from_controller(self) -> Mapping[str, Any]:
        """Gives what an xdist worker was handed. It is empty in any other process."""
        return getattr(self._pytest, "workerinput", {}).get("piiguard", {})  # type: ignore[no-any-return]

    @property
    def quick(self) -> bool:
        """Tells whether only the quick part of each built-in corpus runs."""
        return bool(self._pytest.option.piiguard_quick)

    @cached_property
    def detector(self) -> PiiDetector:
        """Gives the detector that the gate and the fixture share. It is loaded on first use."""
        option = self._pytest.option
        name = self.config.settings.detector if option.piiguard is None else option.piiguard
        device, shown = option.piiguard_device, option.piiguard_show_values
        detector = PiiDetector(
            name,
            config=self.config,
            folder=self.folder,
            device=device,
            show_values=shown,
            takes=self.from_controller.get("takes", option.piiguard_takes),
        )
        self._pytest.add_cleanup(detector.close)
        return detector

    @property
    def typed_detector(self) -> str:
        """Gives the detector as the user wrote it."""
        return str(self._pytest.option.piiguard)

    @property
    def check_command(self) -> str:
        """Gives the command that checks the detector, or "" if it cannot be asked."""
        if not self.gates_detector or self.detector.spec.kind == "replay":
            return ""
        option = self._pytest.option
        flags = {
            "takes": option.piiguard_takes,
            "lang": ",".join(self.flags.languages),
            "config": option.piiguard_config,
        }
        return command_line(
            [
                "piiguard",
                "check",
                self.typed_detector,
                *(f"--{name}={one}" for name, one in flags.items() if one),
            ]
        )

    @property
    def selection(self) -> str | None:
        """Gives the ids and the -k with which the user selected items, unless anything else took part."""
        typed, option = typed_options(self._pytest), self._pytest.option
        if (
            option.markexpr
            or option.deselect
            or getattr(option, "lf", False)
            or getattr(option, "stepwise", False)
        ):
            return None
        ids = [one for one in typed.file_or_dir if one.startswith("piiguard::")]
        return command_line([*(ids or ["piiguard"]), *(["-k", option.keyword] if option.keyword else ())])

    @property
    def gates_detector(self) -> bool:
        return self._pytest.option.piiguard is not None

    @property
    def round_trip(self) -> str | None:
        text: str | None = self._pytest.option.piiguard_roundtrip
        return text

    @property
    def round_trip_name(self) -> str:
        from ..roundtrip.subject import subject_name

        return subject_name(self.round_trip or "")

    @property
    def name(self) -> str:
        """Names the run after its detector, or else its pseudonymiser."""
        return self.detector.name if self.gates_detector else self.round_trip_name

    @cached_property
    def cache(self) -> "Cache | None":
        if not (self._pytest.option.piiguard_cache and self.gates_detector):
            return None
        if not hasattr(self._pytest, "cache"):
            raise ConfigError("--piiguard-cache needs pytest's cacheprovider plugin")
        from ..gate.cache import Cache

        try:
            folder = self._pytest.cache.mkdir("piiguard")
        except OSError as error:
            raise ConfigError(
                f"--piiguard-cache cannot write to {error.filename}: {error.strerror}; "
                "name another folder with -o cache_dir=FOLDER"
            ) from None
        spec = self.detector.spec
        cache = Cache(folder, spec, reads_of(self._pytest) if spec.kind in (USER_CODE, ENTRY_POINT) else None)
        self._pytest.add_cleanup(cache.close)
        return cache

    @cached_property
    def load_detector(self) -> "Load":
        """Gives the function that loads the detector. With a cache, a model waits until an answer is
        missing.
        """
        load: Load = self.detector.load
        if uses_device(self.detector.spec):
            load = _sparing_the_collector(load)
        if self.cache is None:
            return load
        from ..gate.cache import LazyLoad

        return LazyLoad(load, self.cache)

    @property
    def cache_is_typed(self) -> bool:
        return bool(typed_options(self._pytest).piiguard_cache)

    @property
    def update(self) -> bool:
        return bool(getattr(self._pytest.option, "update_snapshots", False))

    @property
    def update_new_only(self) -> bool:
        return bool(getattr(self._pytest.option, "update_new_snapshots_only", False))

    @property
    def accept(self) -> bool:
        return bool(self._pytest.option.piiguard_accept)

    @cached_property
    def cause(self) -> str | None:
        text: str | None = self._pytest.option.piiguard_cause
        if text is not None and not re.fullmatch("[0-9a-f]{8}", text):
            raise ConfigError("--piiguard-cause takes what a failure prints, such as 3f9a2c1e")
        return text

    @property
    def reason(self) -> str | None:
        text: str | None = self._pytest.option.piiguard_reason
        return text and text.strip()

    @property
    def verbose(self) -> bool:
        return self._pytest.get_verbosity() > 0

    @property
    def reports(self) -> list[Path]:
        return [self.folder / name for name in self._pytest.option.piiguard_report or ()]

    @property
    def step_summary(self) -> Path | None:
        return self.folder / name if (name := os.environ.get("GITHUB_STEP_SUMMARY")) else None

    @property
    def detailed(self) -> bool:
        """Tells whether anything will be written that needs the documents."""
        return bool(self.reports or self.step_summary)

    @property
    def thresholds(self) -> bool:
        return bool(self._pytest.option.piiguard_thresholds)

    def command(self, *targets: str) -> str:
        """Gives what to type, in the same folder, to run these items again."""
        option = self._pytest.option
        words = ["pytest"]
        if self.gates_detector:
            words.append(f"--piiguard={option.piiguard}")
        if option.piiguard_takes:
            words.append(f"--piiguard-takes={option.piiguard_takes}")
        if self.round_trip is not None:
            words.append(f"--piiguard-roundtrip={self.round_trip}")
        words += [f"--piiguard-corpus={one}" for one in self.flags.corpora]
        words += [f"--piiguard-lang={one}" for one in option.piiguard_lang or ()]
        if option.piiguard_config:
            words.append(f"--piiguard-config={option.piiguard_config}")
        if option.piiguard_device != "auto":
            words.append(f"--piiguard-device={option.piiguard_device}")
        if self.cache:
            words.append("--piiguard-cache")
        return command_line([*words, *targets])


_KEY = pytest.StashKey[Options]()


def options_of(config: pytest.Config) -> Options:
    """Gives the one `Options` of a pytest run."""
    return config.stash.setdefault(_KEY, Options(config))


def _sparing_the_collector(load: Callable[[Sequence[str]], Detector]) -> Callable[[Sequence[str]], Detector]:
    """Pauses the collector for the load that first imports transformers, and exempts what is then alive.

    torch and transformers bring very many objects that live as long as the process. Each full collection
    would visit them all, during the imports, between items and several times on the way out.
    """

    def spared(languages: Sequence[str]) -> Detector:
        if "transformers" in sys.modules or not gc.isenabled():
            return load(languages)
        gc.collect()  # what the user's tests have left must not be kept for good
        with collector_paused():
            detector = load(languages)
            gc.freeze()
        return detector

    return spared
