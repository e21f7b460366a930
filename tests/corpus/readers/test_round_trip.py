"""A corpus written in each format and read back keeps every span on its value."""

import re
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from .support import WRITERS, expected, read, save, values

LETTERS = ["a", "Ż", "9", "名", "😀", "👩‍💻", "e\u0301", "कि", '"', "'", ",", ";", "\\", "[", "]", "(X)", "#"]
SPACES = [" ", "\t", "\n", "\r\n", "\u2028", "\x85"]
LABELS = st.sampled_from(["PERSON", "EMAIL", "PESEL"])
NUMBERS = count()

words = st.lists(st.sampled_from(LETTERS), min_size=1, max_size=3).map("".join)
gaps = st.lists(st.sampled_from(LETTERS + SPACES), max_size=4).map("".join)
pii = words | st.tuples(words, st.sampled_from(SPACES), words).map("".join)


@st.composite
def corpora(draw):
    documents = []
    for number in range(draw(st.integers(1, 3))):
        text, spans = f"{number} ", []
        for _ in range(draw(st.integers(0 if number else 1, 3))):
            text += draw(gaps)
            value = draw(pii)
            spans.append((len(text), len(text) + len(value), draw(LABELS)))
            text += value
        documents.append((text + draw(gaps) + ".", spans))
    return documents


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")
    return lambda: folder / f"corpus{next(NUMBERS)}"


@pytest.mark.parametrize("format", WRITERS)
@settings(max_examples=25)
@given(documents=corpora())
def test_formats_with_offsets(fresh, format, documents):
    path = WRITERS[format](fresh(), documents)
    assert [one.text for one in read(path)] == [text for text, _ in documents]
    assert values(path) == expected(documents)


@given(documents=corpora())
def test_inline_marks(fresh, documents):
    def escaped(text, before_bracket):
        text = re.sub(r"(\\*)([\[\]])", r"\1\1\\\2", text)
        return re.sub(r"(\\+)\Z", r"\1\1", text) if before_bracket else text

    parts = []
    for text, spans in documents:
        part, position = "", 0
        for start, end, label in spans:
            part += f"{escaped(text[position:start], True)}[{escaped(text[start:end], True)}]({label})"
            position = end
        parts.append(part + escaped(text[position:], False) + "\n---\n")
    wanted = [[(value.replace("\r\n", "\n"), label) for value, label in one] for one in expected(documents)]
    assert values(save(fresh(), "".join(parts))) == wanted


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "BIOES", "BILOU"])
@settings(max_examples=25)
@given(
    chunks=st.lists(
        st.tuples(st.lists(words | st.just("5\u2028000"), min_size=1, max_size=3), st.none() | LABELS),
        max_size=6,
    ),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_conll(fresh, scheme, chunks, line_end):
    lines, previous = ["1\tSo\tO"], None
    for tokens, label in chunks:
        prefixes = ["I" if scheme == "IOB1" and label != previous else "B"] + ["I"] * (len(tokens) - 1)
        if scheme in ("BIOES", "BILOU"):
            prefixes[-1] = dict(BIOES="SE", BILOU="UL")[scheme][len(tokens) > 1]  # noqa: C408
        for token, prefix in zip(tokens, prefixes, strict=True):
            lines.append(f"{len(lines) + 1}\t{token}\t{f'{prefix}-{label}' if label else 'O'}")
        previous = label
    text = " ".join(["So", *("".join(tokens) for tokens, _ in chunks)])
    path = save(fresh(), line_end.join([f"# text = {text}", *lines]))
    assert read(path)[0].text == text
    assert values(path) == [[("".join(tokens), label) for tokens, label in chunks if label]]
