from hashlib import sha256

import pytest

from pytest_piiguard.corpus.benchmarks.layouts import placeholder_value

from ..readers.support import opened
from .support import publish, row

LABELS = ["NAME", "EMAIL", "PHONE_NUM", "ADDRESS", "URL", "USERNAME", "ID_NUM"]
NAME = placeholder_value("NAME", "spy-legal/1/0")


def test_the_fill_never_changes():
    """An edit to the English pack's names or value forms would make every SPY baseline "not comparable"."""
    values = [placeholder_value(label, f"spy-legal/1/{number}") for number in range(300) for label in LABELS]
    assert sha256("\n".join(values).encode()).hexdigest()[:16] == "61fdef014f13fcb0"


@pytest.mark.parametrize(
    ("tokens", "flags", "text", "note"),
    [
        (["I", "am", "<NAME>", "."], [True, True, False, False], "I am {0}.", ""),
        (["I ", "am ", " <NAME>", " too"], [True] * 4, "I am  {0} too", ""),
        (["am ", "<NAME>", "and ", "<NAME>,"], [False] * 4, "am {0} and {0},", "glued to a word"),
        (["I", "am", "<NAME>"], [True], "I am {0}", "more or fewer whitespace flags"),
        (["<NAME>", " at ", "<URL>"], [False] * 3, "{0} at <URL>", "a placeholder that has no tag"),
    ],
)
@pytest.mark.parametrize("column", ["trailing_whitespaces", "trailing_whitespace"])
def test_spacing(hub, column, tokens, flags, text, note):
    tags = ["B-NAME" if "<NAME>" in token else "O" for token in tokens]
    publish(hub, "spy-legal", [{"tokens": tokens, "ent_tags": tags, column: flags}])
    corpus = opened("spy-legal")
    (one,) = corpus.documents("en")
    assert one.text == text.format(NAME)
    assert [one.text[start:end] for start, end, *_ in one.spans] == [NAME] * tags.count("B-NAME")
    assert note in corpus.notes[-1]
    assert len(corpus.notes) == 2 + bool(note)


def test_the_older_release_is_rebuilt_from_its_tokens(hub):
    tags = ["O", "B-NAME_STUDENT", "I-NAME_STUDENT", "O"]
    old = {
        "tokens": ["Hi", "Nora", "Whit", "!"],
        "labels": tags,
        "trailing_whitespace": [True, True, False, False],
    }
    publish(hub, "spy-medical", [old | {"text": "another text"}])
    (one,) = opened("spy-medical").documents("en")
    assert (one.text, one.spans[0][:3]) == ("Hi Nora Whit!", (3, 12, "PERSON"))


def test_the_seed_changes_the_values_and_the_cap_does_not(hub):
    publish(hub, "spy-legal", count=20)

    def texts(**options):
        return {one.text for one in opened("spy-legal", **options).documents("en")}

    assert texts(cap=5) < texts()
    assert not texts(seed=2) & texts()


def test_with_no_pinned_revision_a_changed_file_changes_the_version(hub):
    publish(hub, "spy-legal", [row("spy-legal")])
    version = opened("spy-legal").version
    assert opened("spy-legal").version == version
    publish(hub, "spy-legal", [row("spy-legal", text="Edited")])
    assert opened("spy-legal").version != version
