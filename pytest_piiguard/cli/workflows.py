"""Writes the workflow that runs one detector's gate on GitHub or GitLab, for `piiguard init --ci`."""

import json
import re
import shlex
import shutil
import sys
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..config.settings import Config
from ..detectors.base import Spec
from ..detectors.libraries import imported_libraries
from ..detectors.registry import EXEC, GATEWAY, URL, USER_CODE, uses_device
from ..detectors.user import import_attribute
from ..text.printing import relative, relative_posix

_OURS = "pytest-piiguard"
_EXTRAS = {
    "presidio": "presidio",
    "presidio-en": "presidio",
    "pii-presidio": "pii-presidio",
    "opf": "opf",
    "hf": "opf",
    "gliner": "gliner",
    "table": "tables",
    "span": "spans",
}
_REQUIREMENTS = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt")
_PRINT_DEPENDENCIES = (
    'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\\n")'
)


class Job(NamedTuple):
    """Holds what a workflow must know of the gate."""

    command: Sequence[str]
    spec: Spec
    config: Config
    versions: Mapping[str, str]
    """The detector was recorded with these."""
    name: str = ""
    """This is the name of its baseline's folder."""


def write_workflow(service: str, job: Job) -> Iterator[str]:
    """Writes the workflow for "github" or "gitlab", and yields what the user should know of it."""
    here = Path.cwd()
    root = next((one for one in (here, *here.parents) if (one / ".git").exists()), job.config.folder)
    path = root / (".github/workflows/piiguard.yml" if service == "github" else ".gitlab-ci.yml")
    if path.exists() and f"{shlex.join(job.command[:2])} " not in path.read_text("utf-8", "replace"):
        path = (path.parent if service == "github" else root / ".gitlab") / f"piiguard-{job.name}.yml"
    if path.exists():
        yield f"left {relative(path)} as it is"
        return
    notes: list[str] = []
    install = list(_install_lines(job, notes))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_filled_in(service, job, install, root, path), "utf-8", newline="\n")
    yield f"wrote {relative(path)}"
    yield from notes
    if path.parent.name == ".gitlab":
        yield f"add to .gitlab-ci.yml: include: [{{ local: .gitlab/{path.name} }}]"
    if job.spec.kind in (URL, GATEWAY, EXEC, "llm"):
        yield "add the steps that install or start the guard, and any key that it needs, before the gate"


def _filled_in(service: str, job: Job, install: Sequence[str], root: Path, path: Path) -> str:
    """Fills in the template. The gate runs in the present folder, and the reports go to the root."""
    here, folder, is_model = Path.cwd(), job.config.folder, uses_device(job.spec)

    def enter(place: Path) -> list[str]:
        return [] if place == root else [shlex.join(["cd", relative_posix(place, root)])]

    reports = relative_posix(root / "reports", here)
    outputs = [f"--piiguard-report={reports}/run.{suffix}" for suffix in ("json", "html", "md")]
    outputs += [f"--junitxml={reports}/junit.xml"] if service == "gitlab" else []
    quick = ' ${QUICK:+"$QUICK"}' if is_model else ""
    baseline = job.config.baseline_folder or folder
    watched = [
        relative_posix(one, root)
        for one in (folder / "requirements.txt", folder / "pyproject.toml", baseline)
    ]
    environment = Environment(
        "[%", "%]", "[[", "]]", loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True,
    )  # fmt: skip
    environment.filters["command_line"] = shlex.join
    return environment.get_template(f"{service}.yml").render(
        title=path.stem if path.stem.startswith("piiguard") else "piiguard",
        is_model=is_model,
        python=f"{sys.version_info.major}.{sys.version_info.minor}",
        watched=watched,
        watched_globs=[*watched[:2], f"{watched[2]}/**/*"],
        install=[*enter(folder), *install],
        gate=[*enter(here), f"{shlex.join(job.command)}{quick} \\", f"  {shlex.join(outputs)}"],
    )


def _install_lines(job: Job, notes: list[str]) -> Iterator[str]:
    """Yields the commands that install the project's packages, this plugin and any spaCy model."""
    folder = job.config.folder
    files = [name for name in _REQUIREMENTS if (folder / name).is_file()]
    path = folder / "pyproject.toml"
    project = tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
    if files:
        yield shlex.join(["pip", "install", *(word for name in files for word in ("-r", name))])
    elif "build-system" in project:
        yield "pip install -e ."
    elif project.get("project", {}).get("dependencies"):
        yield f"python -c {shlex.quote(_PRINT_DEPENDENCIES)} | pip install -r /dev/stdin"
    elif pins := _pins(job):
        yield shlex.join(["pip", "install", *pins])
        notes.append(f"the project lists no packages, so the workflow pins {', '.join(pins)}")
    listed = "".join((folder / name).read_text("utf-8", "replace") for name in files)
    if not re.search(r"(?m)^[^#]*pytest[-_]piiguard", listed):
        extras = ",".join(_EXTRAS[one] for one in (job.spec.kind, job.spec.takes) if one in _EXTRAS)
        yield _install_ours(f"[{extras}]" if extras else "", folder, notes)
    for model in dict.fromkeys(re.findall(r"\b[a-z]{2}_(?:core|ent)_\w+", " ".join(job.versions.values()))):
        yield f"python -m spacy download {model}"


def _pins(job: Job) -> list[str]:
    """Lists the packages that a detector stands on, each with its release."""
    names = list(job.versions)
    if job.spec.kind == USER_CODE:  # its versions also have the usual libraries that it does not import
        import_attribute(job.spec.argument, job.spec.folder)
        names = imported_libraries(job.spec.argument.partition(":")[0])
    pins = []
    for name in names:
        with suppress(metadata.PackageNotFoundError):
            version = metadata.version(name)
            if job.versions.get(name, version) == version:  # an option may have the name of a package
                pins.append(f"{name}=={version.partition('+')[0]}")
    return pins


def _install_ours(extras: str, folder: Path, notes: list[str]) -> str:
    """Returns the command that installs this plugin from where it came, since it is not on PyPI.

    A wheel on this machine is copied into the project, where CI can reach it.
    """
    origin = json.loads(metadata.distribution(_OURS).read_text("direct_url.json") or "{}")
    url = urlsplit(origin.get("url", ""))
    if url.scheme == "file" and (wheel := Path(url2pathname(url.path))).suffix == ".whl" and wheel.is_file():
        if not wheel.is_relative_to(folder):
            source, wheel = wheel, folder / "wheels" / wheel.name
            if not wheel.exists():
                wheel.parent.mkdir(exist_ok=True)
                shutil.copyfile(source, wheel)
                notes.append(f"copied the plugin's wheel to {relative(wheel)}, for CI to install")
        return shlex.join(["pip", "install", f"./{wheel.relative_to(folder).as_posix()}{extras}"])
    if url.scheme not in ("", "file"):
        # A password or a token in the URL must not be committed.
        host = url.netloc.rpartition("@")[2] if url.scheme.startswith("http") else url.netloc
        address = url._replace(netloc=host, query="").geturl()
        if vcs := origin.get("vcs_info"):
            address = f"{vcs['vcs']}+{address}@{vcs['commit_id']}"
        return shlex.join(["pip", "install", f"{_OURS}{extras} @ {address}"])
    notes.append(
        "CI cannot reach the folder that the plugin came from: put its git URL in the place of GIT_URL"
    )
    return shlex.join(["pip", "install", f"{_OURS}{extras} @ git+GIT_URL"])
