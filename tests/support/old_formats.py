"""Turns a project's baseline into what an earlier release would have written for labelled text."""

import shutil

from pytest_piiguard.baseline.folder import file_name, open_baseline


def as_old_format(project, number, detector="mine.detect"):
    folder = project.path / "piiguard-baseline" / detector
    baseline = open_baseline(folder)
    records = {key: baseline.read(key) for key in baseline.keys}
    shutil.rmtree(folder)
    for key, record in records.items():
        path = folder.joinpath(*map(file_name, key.unit), f"{file_name(key.entity)}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines_of(record, number)) + "\n", encoding="utf-8")


def lines_of(record, number):
    yield from (
        f"# pytest-piiguard baseline, format {number}",
        f"corpus: {record.corpus}",
        f"match: {record.match}",
    )
    if record.configured_in and number > 1:
        yield f"configured_in: {record.configured_in}"
    yield from (f"with {name} = {value}" for name, value in record.setup.items())
    yield from (f"{name}: {count}" for name, count in record.counts.items())
    yield from (f"lines: {len(record.faults) + len(record.seen)}", "")
    for id, start, end, visible, missed, alarm in record.faults:
        words = [id, f"{start}-{end}", visible and f"leak={ranges(visible)}", missed and "missed", alarm]
        yield " ".join(filter(None, words))
    for id, seen in record.seen.items():
        places = [f"length={seen.length}", seen.places and f"at={ranges(seen.places)}"] if number > 1 else []
        yield " ".join(filter(None, ["seen", id, "as", seen.fingerprint, *places]))


def ranges(places):
    return ",".join(f"{start}-{end}" for start, end in places)
