"""Which spaCy model a language gets, and how to install what is missing. Imports neither library."""

import re
from collections.abc import Mapping
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from ...errors import DetectorError, install_command

BLANK = "blank"

# The languages for which spaCy 3.8 publishes trained pipelines.
PUBLISHED = frozenset((
    "ca", "da", "de", "el", "en", "es", "fi", "fr", "hr", "it", "ja", "ko",
    "lt", "mk", "nb", "nl", "pl", "pt", "ro", "ru", "sl", "sv", "uk", "zh",
))  # fmt: skip


def is_installed(distribution: str) -> bool:
    try:
        metadata.distribution(distribution)
    except (metadata.PackageNotFoundError, ValueError):
        return False
    return True


def largest(language: str) -> str:
    """The largest model that is installed, or else the one to install."""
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
    missing = [language for language, model in models.items() if _steps(model)]
    if missing:
        problems.append(f"the spaCy model is missing or incomplete for {', '.join(missing)}")
        for language in missing:
            commands += _steps(models[language])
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


def _steps(model: str) -> list[str]:
    if model == BLANK or Path(model).is_dir():
        return []
    if not model.isidentifier():
        return [f"# put a spaCy pipeline in the folder {model}"]
    if not is_installed(model):
        return [f"python -m spacy download {model}"]
    # The Chinese and Ukrainian models need packages of their own.
    needs = [re.split(r"[^\w.-]", one)[0] for one in metadata.requires(model) or () if ";" not in one]
    return [f"pip install {name}" for name in needs if name != "spacy" and not is_installed(name)]
