"""Turns the options into a plan, and checks that everything it needs is installed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..base import Spec
from . import models
from .user_config import UserConfig

THRESHOLD = 0.4
STOCK_MODEL = "en_core_web_lg"


@dataclass(frozen=True)
class StockOptions:
    threshold: float | None = None


@dataclass(frozen=True)
class Options(StockOptions):
    models: Mapping[str, str] = field(default_factory=dict)
    config: str | tuple[str, ...] | None = None
    checksums: bool = False


@dataclass(frozen=True)
class Plan:
    spec: Spec
    options: Options
    config: UserConfig | None = None

    @property
    def stock(self) -> bool:
        return self.spec.kind == "presidio-en"

    def model(self, language: str) -> str:
        """A package, a folder, or `models.BLANK`."""
        if self.stock:
            return STOCK_MODEL
        if self.config:
            return self.config.model(language)
        if (chosen := self.options.models.get(language)) is None:
            return models.largest(language)
        if chosen == models.BLANK or models.is_installed(chosen):
            return chosen
        folder = self.spec.option_path(chosen)
        return str(folder) if folder.is_dir() or not chosen.isidentifier() else chosen


def read_plan(spec: Spec) -> Plan:
    if spec.kind == "presidio-en":
        options = Options(spec.read_options(StockOptions).threshold)
    else:
        options = spec.read_options(Options)
    for language in options.models:
        if options.config is not None:
            raise (spec.place / "models").error("cannot be used with config, which names its own models")
        if not (language.isalpha() and language.islower() and len(language) <= 3):
            raise (spec.place / "models" / language).error("must be a language code, such as pl")

    config = None
    if options.config is not None:
        models.require({})  # PyYAML comes with Presidio
        names = [options.config] if isinstance(options.config, str) else options.config
        config = UserConfig([spec.option_path(name) for name in names], spec.place / "config")
        config.require(spec.languages)
    plan = Plan(spec, options, config)
    needed = {language: plan.model(language) for language in spec.languages}
    models.require({"en": STOCK_MODEL} if plan.stock else needed, can_be_blank=not (plan.stock or config))
    return plan
