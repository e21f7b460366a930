"""Makes seeded documents and logs, and writes them as users have them."""

import csv
import json
import tempfile
from functools import cache
from pathlib import Path
from random import Random

from .processes import Project, piiguard

SEED = 7301  # No built-in corpus has this seed.


def made_by(*arguments) -> list[dict]:
    """Returns the documents that a command of this checkout writes, so that every commit gets the same."""
    with tempfile.TemporaryDirectory() as folder:
        Project(Path(folder)).run(piiguard(*arguments, "--output=corpus.jsonl"))
        lines = Path(folder, "corpus.jsonl").read_bytes().splitlines()
    return [
        {
            "language": row["language"],
            "text": row["text"],
            "spans": [
                {
                    "start": span["start"],
                    "end": span["end"],
                    "text": row["text"][span["start"] : span["end"]],
                    "labels": [span["entity"]],
                }
                for span in row["spans"]
            ],
        }
        for row in map(json.loads, lines)
    ]


@cache
def distinct(count: int, language: str = "en-US") -> list[dict]:
    """Returns so many labelled documents, of which no two have the same text."""
    rows = made_by("generate", f"--seed={SEED}", f"--size={count * 5 // 4}", f"--lang={language}")
    rows = list({row["text"]: row for row in rows}.values())
    assert len(rows) >= count, f"only {len(rows)} documents are distinct"
    return Random(SEED).sample(rows, count)


def write_jsonl(file, rows):
    file.writelines(json.dumps({"id": number, **row}) + "\n" for number, row in enumerate(rows))


def write_label_studio(file, rows):
    def task(row):
        result = [{"type": "labels", "value": span} for span in row["spans"]]
        return {"data": {"text": row["text"]}, "annotations": [{"result": result}]}

    json.dump([task(row) for row in rows], file)


def write_csv(file, rows):
    csv.writer(file).writerows(
        [["text", "spans"], *([row["text"], json.dumps(row["spans"])] for row in rows)]
    )


def log_lines(count: int):
    """Yields a log in which two lines in five hold an e-mail address, one of them with an IP address."""
    draw = Random(1)

    def word():
        return "".join(draw.choices("abcdefghiklmnoprstu", k=draw.randint(3, 9)))

    for number in range(count):
        start = f"2026-03-14T09:{number // 60 % 60:02}:{number % 60:02}Z INFO request={number}"
        address = ".".join(str(draw.randrange(256)) for _ in range(4))
        match number % 5:
            case 0:
                yield f"{start} login by {word()}.{word()}@{word()}.org from {address}\n"
            case 1:
                yield f"{start} mail to {word()}@{word()}.com was queued as job {draw.randrange(10**5)}\n"
            case _:
                yield f"{start} GET /{word()}/{word()} answered 200 in {draw.randrange(2000)} ms\n"
