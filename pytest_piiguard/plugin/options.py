"""The command line and the config, read once for each pytest run."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from ..api.detector import PiiDetector
from ..config.limits import FOR_CODE
from ..config.settings import Config, load_config
from ..detectors.registry import ENTRY_POINT, USER_CODE, uses_device
from ..errors import ConfigError
from ..gate.entries import Rules
from ..gate.scope import Narrowing
from ..report.selectors import Selector, read_selector
from ..text.shell import command_line
from .arguments import typed_options
from .collector import sparing_the_collector

if TYPE_CHECKING:
    from ..gate.cache import Cache
    from ..gate.dormant import Load


@dataclass(frozen=True)
class Options:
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
    def narrowing(self) -> Narrowing:
        option = self._pytest.option
        languages = [one for text in option.piiguard_lang or () for one in text.split(",") if one.strip()]
        corpora = option.piiguard_corpus or ()
        limits = self.detector.spec.limits if self.gates_detector else FOR_CODE
        return Narrowing(self.folder, corpora, languages, option.piiguard_show_values, self.quick, limits)

    @property
    def quick(self) -> bool:
        """Whether only the quick part of each built-in corpus runs."""
        return bool(self._pytest.option.piiguard_quick)

    @cached_property
    def detector(self) -> PiiDetector:
        """Shared by the gate and the fixture, and loaded on first use."""
        option = self._pytest.option
        name = self.config.settings.detector if option.piiguard is None else option.piiguard
        device, shown = option.piiguard_device, option.piiguard_show_values
        return PiiDetector(
            name,
            config=self.config,
            folder=self.folder,
            device=device,
            show_values=shown,
            takes=option.piiguard_takes,
        )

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
        """What the run is called."""
        return self.detector.name if self.gates_detector else self.round_trip_name

    @cached_property
    def cache(self) -> "Cache | None":
        if not (self._pytest.option.piiguard_cache and self.gates_detector):
            return None
        if not hasattr(self._pytest, "cache"):
            raise ConfigError("--piiguard-cache needs pytest's cacheprovider plugin")
        from ..gate.cache import Cache
        from .reads import reads_of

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
        """With a cache, a model is loaded only once a prediction is missing."""
        load: Load = self.detector.load
        if uses_device(self.detector.spec):
            load = sparing_the_collector(load)
        if self.cache is None:
            return load
        from ..gate.dormant import DeferredLoad

        return DeferredLoad(load, self.cache)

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
    def cause(self) -> Selector | None:
        text = self._pytest.option.piiguard_cause
        return None if text is None else read_selector(text)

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
        """Whether anything will be rendered that needs the documents."""
        return bool(self.reports or self.step_summary)

    @property
    def thresholds(self) -> bool:
        return bool(self._pytest.option.piiguard_thresholds)

    def command(self, *targets: str) -> str:
        """What to type, in the same folder, to run these items again."""
        option = self._pytest.option
        words = ["pytest"]
        if self.gates_detector:
            words.append(f"--piiguard={option.piiguard}")
        if option.piiguard_takes:
            words.append(f"--piiguard-takes={option.piiguard_takes}")
        if self.round_trip is not None:
            words.append(f"--piiguard-roundtrip={self.round_trip}")
        words += [f"--piiguard-corpus={one}" for one in self.narrowing.corpora]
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
    return config.stash.setdefault(_KEY, Options(config))
