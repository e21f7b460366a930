"""Runs `piiguard list`, `export` and `generate`, which show, print and make corpora."""

import argparse
import gzip
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..baseline.folder import recorded_corpora
from ..config.settings import load_config
from ..corpus.base import closest_languages, entities_in
from ..corpus.benchmarks.benchmark import benchmark, benchmark_names
from ..corpus.generate.documents import DEFAULT_SEED, generate
from ..corpus.generate.packs import Pack, load_pack, pack_names, regional_languages, shipped_pack
from ..corpus.generate.stress.generation import stress, stress_pack
from ..corpus.generate.world import world_languages, world_pack
from ..corpus.store import dump_documents, frozen_versions, manifest_of
from ..detectors.registry import ADAPTERS
from ..errors import ConfigError
from ..gate.corpora import DEFAULT_CORPORA, Flags
from ..gate.plan import plan_for_reading
from ..model import Document, language_code, language_tag
from .arguments import positive


def register(commands: Any) -> None:
    commands.add_parser("list", help="show the built-in corpora and detectors").set_defaults(run=_list)

    export = commands.add_parser("export", help="print a corpus as JSON Lines, with its values")
    export.add_argument("corpus", help="a built-in corpus (its test split), a configured name, or a path")
    export.add_argument("--config", metavar="FILE", help="default: the nearest pyproject.toml with the table")
    export.set_defaults(run=_export)

    make = commands.add_parser("generate", help="make a corpus of any seed and size")
    make.add_argument("source", nargs="?", default="core", help="core (the default), stress, world or a pack")
    make.add_argument(
        "--from", dest="origin", metavar="CORPUS", help="with stress: transform this corpus or pack, not core"
    )
    make.add_argument("--config", metavar="FILE", help="with --from; default: the nearest pyproject.toml")
    make.add_argument("--seed", type=int, default=DEFAULT_SEED, help="default: that of the built-in corpora")
    make.add_argument("--size", type=positive, help="documents in each language, both splits together")
    make.set_defaults(run=_generate)

    for command in (export, make):
        command.add_argument("--lang", type=_languages, default=(), metavar="pl,de", help="default: all")
        command.add_argument("-o", "--output", type=Path, metavar="FILE", help="gzipped if it ends in .gz")


def _languages(text: str) -> list[str]:
    return [one for one in text.split(",") if one.strip()]


def _list(options: argparse.Namespace) -> None:
    for version in (version for versions in frozen_versions().values() for version in versions):
        manifest = manifest_of(version)
        seed = "" if manifest["seed"] is None else f" (seed {manifest['seed']})"
        added = f": all of {manifest['includes']}, and these" if "includes" in manifest else ""
        print(f"{version}{seed}, test split{added}")
        common = set.intersection(*(set(one["test"]["entities"]) for one in manifest["languages"].values()))
        if common:
            print(f"  in every language: {' '.join(sorted(common))}")
        width = max(map(len, manifest["languages"]))
        for language, splits in manifest["languages"].items():
            test = splits["test"]
            sizes = "  ".join(f"{test[name]:5} {name}" for name in ("documents", "values", "negatives"))
            own = " ".join(entity for entity in test["entities"] if entity not in common)
            print(f"  {language:{width}}  {sizes}  sha256 {test['sha256'][:12]}  {own}")
    print("limits@1, made on the fly: blank, long, repeated and encoded texts, and runs that slow patterns")
    print("pinned text, in which the detector must go on masking what it masked when it was recorded")
    print(f"  {'probes':18}texts made from the detector's patterns, or by searching it as a black box")
    print(f"  {'unlabelled:PATH':18}your own lines, JSON Lines, CSV or folder; no value is stored")
    print("benchmarks, downloaded on first use or read from NAME:PATH")
    for name in benchmark_names():
        known = benchmark(name)
        print(f"  {name + ':PATH' * (not known.repository):14}{known.title}")
        print(f"  {'':14}{' '.join(sorted(known.files))}; licence: {known.licence}")
    print("detectors")
    for name, kind in ADAPTERS.items():
        print(f"  {name + kind.argument:26}{kind.summary}")
    print(f"  {'gateway:URL':26}a proxy in front of a model, tested from both sides")
    print(f"  {'package.module:attribute':26}your own code")


def _export(options: argparse.Namespace) -> None:
    _write((one for documents in _read(options.corpus, options) for one in documents), options.output)


def _read(name: str, options: argparse.Namespace) -> list[Sequence[Document]]:
    """Returns the documents of a corpus, with a sequence for each language."""
    config = load_config(Path.cwd(), options.config)
    configured = config.settings.languages or ()
    if len(configured) != 1 or name.partition("@")[0] in frozen_versions():
        config = replace(
            config, settings=replace(config.settings, languages=None)
        )  # export leaves nothing out
    plan = plan_for_reading(config, Flags(Path.cwd(), [name], options.lang))
    corpus = plan.corpora.open(plan.items[0].corpus)
    if corpus.records is not None and not corpus.records.has_labels:
        raise ConfigError(f"{name} has no documents: only the fields in `protect` and `keep` make any")
    wanted = closest_languages(corpus.entities, options.lang or list(corpus.entities))
    languages = [language for language in corpus.entities if language in wanted]
    for note in corpus.notes:
        print(f"piiguard: {note}", file=sys.stderr)
    return [corpus.documents(language) for language in languages]


def _generate(options: argparse.Namespace) -> None:
    options.source = _without_version(options.source, options)
    stressed = options.source == "stress"
    if options.origin and not stressed:
        raise ConfigError("--from goes with stress: piiguard generate stress --from CORPUS")
    source = (options.origin or "core") if stressed else options.source
    if stressed and source != "core" and not Path(source, "pack.toml").is_file():
        made = [_stressed(documents, options) for documents in _read(source, options)]
    else:
        make = stress_pack if stressed else generate
        made = [make(pack, options.seed, options.size) for pack in _packs(source, options.lang)]
    _write((one for documents in made for one in documents), options.output)


def _without_version(source: str, options: argparse.Namespace) -> str:
    """Turns `core@2` into `core`. The packs make only the newest version, so any other is refused.

    It warns if no version is named and the baseline holds an older one.
    """
    name = source.partition("@")[0]
    if name == "fields" and not Path(source).exists():
        raise ConfigError(f"{source} is not made from a pack; `piiguard export {source}` prints it")
    if name not in DEFAULT_CORPORA:
        return source
    newest = frozen_versions()[name][-1]
    if source not in (name, newest):
        raise ConfigError(f"only {newest} can be generated; `piiguard export {source}` prints that version")
    recorded = recorded_corpora(load_config(Path.cwd(), options.config).baseline_folder).of(name).version
    if source == name and recorded not in ("", newest):
        print(f"piiguard: this is made as {newest} was, and the baseline holds {recorded}", file=sys.stderr)
    return name


def _packs(source: str, languages: Sequence[str]) -> list[Pack]:
    """Returns the packs of `core` or `world` in these languages, or the user's own pack."""
    if source == "world" and not Path(source).exists():
        return [world_pack(language_code(language)) for language in languages or world_languages()]
    if source != "core":
        return [load_pack(Path(source))]
    names = pack_names()
    packs = {} if languages else dict.fromkeys(names)
    for language in languages:
        is_region = language_tag(language) in map(str.lower, regional_languages())
        closest = closest_languages(regional_languages() if is_region else names, [language])
        packs.update(dict.fromkeys(closest or [language_code(language)]))
    return [shipped_pack(name) for name in packs]


def _stressed(documents: Sequence[Document], options: argparse.Namespace) -> list[Document]:
    """Makes stress documents from a corpus, and warns of entities that none of them has."""
    made = stress(documents, options.seed, options.size)
    if lost := sorted({*entities_in(documents)} - {*entities_in(made)}):
        cause = "--size is small, or " if options.size else ""
        print(
            f"piiguard: no {made[0].language!r} document has {', '.join(lost)}: "
            f"{cause}all such values are in the dev split or in sentences whose labels overlap",
            file=sys.stderr,
        )
    return made


def _write(documents: Iterable[Document], path: Path | None) -> None:
    """Writes documents as JSON Lines to standard output or to a file, gzipped if its name ends in .gz."""
    data = dump_documents(documents)
    if path is None:
        sys.stdout.buffer.write(data)
        return
    try:
        path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
