"""Small files in the documented shape of each benchmark, with invented rows."""

import json

from pytest_piiguard.corpus.benchmarks.benchmark import benchmark

from ..readers.support import jsonl, parquet, save

TEXT = "Hello Nora, row"
NAMES = {"en": "English", "da": "Danish", "de": "German", "es": "Spanish", "fr": "French"}
NAMES |= {"it": "Italian", "nl": "Dutch", "sv": "Swedish"}


def span(label, start=6, end=10, **more):
    return {"start": start, "end": end, "label": label, **more}


def row(name, language="en", text=TEXT, spans=None):
    match name:
        case "ai4privacy":
            spans = spans or [span("GIVENNAME1", value="Nora")]
            return {
                "source_text": text,
                "privacy_mask": spans,
                "language": NAMES[language],
                "set": "validation",
            }
        case "nemotron":
            return {
                "uid": "u",
                "locale": "us",
                "text": text,
                "spans": repr(spans or [span("first_name", text="Nora")]),
            }
        case "kiji":
            spans = spans or [span("FIRSTNAME", value="Nora")]
            return {"text": text, "privacy_mask": spans, "language": NAMES[language], "country": "x"}
        case "gretel":
            language = NAMES[language].replace("French", "France")
            return {
                "generated_text": text,
                "pii_spans": json.dumps(spans or [span("name")]),
                "language": language,
            }
        case "conll":
            return f"Hello O\nNora I-PER\n{text.split()[-1]} O\n\n"
        case "multiconer":
            return f"\n# id 1\tdomain={language}\nHello _ _ B-Food\nNora _ _ B-Artist\n{text.split()[-1]} _ _ O\n"
    return {
        "tokens": [f"{text} ", "<NAME>", "."],
        "ent_tags": ["O", "B-NAME", "O"],
        "trailing_whitespaces": [False] * 3,
    }


def write(path, rows):
    if isinstance(rows[0], str):
        return save(path, "".join(rows))
    return parquet(path, rows) if path.suffix == ".parquet" else jsonl(path, *rows)


def publish(hub, name, rows=None, count=3):
    """Puts `rows` in the English file, or else `count` rows of every language in theirs. Returns the folder."""
    known = benchmark(name)
    files = {known.files["en"]: rows} if rows else {}
    for language, file in () if rows else known.files.items():
        files.setdefault(file, []).extend(row(name, language, f"{TEXT} {number}") for number in range(count))
    for file, own in files.items():
        write(hub.folder / known.repository / file, own)
    return hub.folder / known.repository
