"""Each check against pseudonymisers with one known fault, and against sound ones of other designs."""

import re
from hashlib import md5
from itertools import cycle

import pytest
from presidio_anonymizer import AnonymizerEngine, DeanonymizeEngine, OperatorConfig, RecognizerResult

from pytest_piiguard import PiiguardError, Pseudonymiser
from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.model import Document, Span
from pytest_piiguard.roundtrip import running
from pytest_piiguard.roundtrip.subject import Subject
from pytest_piiguard.roundtrip.trip import Trip

DOCUMENTS = open_frozen("roundtrip@1", "dev").documents("pl")[:40]
GOOD = Pseudonymiser("inflected")
TAG = re.compile(r"<PERSON_(\d+)>")


def failing(target):
    results = running.run_round_trip(Subject(target), DOCUMENTS).results
    return {
        check if not isinstance(result, Exception) else f"{check} raises"
        for check, result in results.items()
        if isinstance(result, Exception) or result.rate().value < 1
    }


def restyled(style):
    """Sound, but for what `style` makes of a person's number and first mention."""

    def mask(text, spans):
        masked, vault = GOOD.mask(text, spans, "pl")
        offset = 10 * text.startswith("(")  # keeps clear of the look-alikes
        ours = {
            one[0]: style(int(one[1]) + offset, vault.restore(one[0]))
            for one in TAG.finditer(masked)
            if one[0] not in text
        }
        return TAG.sub(lambda one: ours.get(one[0], one[0]), masked), (vault, ours)

    def restore(text, state):
        back = {new: old for old, new in state[1].items()}
        return state[0].restore(re.sub("|".join(map(re.escape, back)), lambda one: back[one[0]], text))

    return mask, restore


FAKES = [
    f"{first} {last}"
    for last in ("Ulewicz", "Yates", "Xiong", "Quinn")
    for first in ("Ulf", "Yves", "Xena", "Quirin", "Uma")
]


@pytest.mark.parametrize(
    "style",
    [
        lambda number, _: f"[OSOBA {number}]",
        lambda number, _: f"{{{{p{number}}}}}",
        lambda number, _: f"Osoba_{number:03}",
        lambda number, _: f"«{chr(0x3B1 + number) * 2}»",
        lambda number, _: FAKES[number],
    ],
)
def test_a_placeholder_may_look_like_anything(style):
    assert failing(restyled(style)) == set()


def test_a_title_may_go_with_the_name_and_a_neighbour_may_be_masked_too():
    def mask(text, spans):
        titled = [
            (title.start() if (title := re.search(r"(?i)\bpan\w* $", text[:start])) else start, end)
            for start, end in spans
        ]
        masked, vault = GOOD.mask(text, titled, "pl")
        return re.sub(r"(?<=> )(na|w)\b", lambda one: f"[WORD_{len(one[0])}]", masked), vault

    def restore(text, vault):
        return vault.restore(text.replace("[WORD_2]", "na").replace("[WORD_1]", "w"))

    assert failing((mask, restore)) == set()


@pytest.mark.parametrize(("name", "passes"), [("Lipska", 1), ("Kos", 1), ("Nowak", 0)])
def test_a_placeholder_that_stood_for_half_a_name_may_come_back_as_that_half(name, passes):
    spans = tuple(Span(*place, "PERSON", {"person": "1"}) for place in ((5, 19), (36, 42)))
    document = Document(
        "one", "pl", "Pani Ida Kos-Lipska pisze, a z pani Lipska.", spans, tags={"people": "1"}
    )
    subject = Subject(
        (
            lambda _: "Pani <P>-<P> pisze, a z pani <P>.",
            lambda text: text.replace("<P>-<P>", "Ida Kos-Lipska").replace("<P>", name),
        )
    )
    assert running.run_round_trip(subject, [document]).results["restored_reply"].rate().hits == passes


class WithForms:
    """<P1:2> is the second form of the first person."""

    def mask(self, text, spans):
        masked, _ = GOOD.mask(text, spans, "pl")
        forms, names = {}, (text[start:end] for start, end in spans)

        def tagged(one):
            if one[0] in text:
                return one[0]
            forms[tag := f"<P{one[1]}:{len(forms)}>"] = next(names)
            return tag

        return TAG.sub(tagged, masked), forms

    def restore(self, text, forms):
        return re.sub(r"<P\d+:\d+>", lambda one: forms.get(one[0], one[0]), text)


def test_identify_says_which_placeholders_are_one():
    subject = WithForms()
    assert failing(subject) == {"one_placeholder"}
    subject.identify = lambda placeholder: placeholder.partition(":")[0]
    assert failing(subject) == set()
    subject.identify = lambda placeholder: "anyone"
    assert failing(subject) == {"not_merged"}


def by_position(text, state):
    names = cycle(state[1])
    return re.sub("|".join(state[0]), lambda _: next(names), text)


def positional_mask(text, spans):
    masked, _ = GOOD.mask(text, spans, "pl")
    return masked, (
        {one[0] for one in TAG.finditer(masked) if one[0] not in text},
        [text[start:end] for start, end in spans],
    )


def counting_from_one(text, spans):
    masked, vault = GOOD.mask(text.replace("<", "‹"), spans, "pl")
    return masked.replace("‹", "<"), vault


def with_spans(change):
    return lambda text, spans: GOOD.mask(text, change(text, spans), "pl"), GOOD.restore


FAULTS = {
    "masks nothing": (
        (lambda text: text, lambda text: text),
        {"no_leak", "one_placeholder", "restored_reply"},
    ),
    "is not given spans that it does not need": (
        (lambda text, spans=(): GOOD.mask(text, spans, "pl"), GOOD.restore),
        {"no_leak", "one_placeholder", "restored_reply"},
    ),
    "misses the last mention": (with_spans(lambda text, spans: spans[:-1]), {"no_leak", "one_placeholder"}),
    "puts the name in the placeholder": (
        restyled(lambda number, name: f"<{number} {name.split()[0].upper()}>"),
        {"no_leak"},
    ),
    "one placeholder for all": (
        restyled(lambda number, _: f"<OSOBA{number // 10}>"),
        {"not_merged", "restored", "restored_reply", "restored_lookalike"},
    ),
    "keys on the string": (Pseudonymiser("exact"), {"one_placeholder"}),
    "restores by position": ((positional_mask, by_position), {"restored_reply"}),
    "returns the saved text": ((GOOD.mask, lambda text, vault: vault.text), {"restored_reply"}),
    "ignores look-alikes": ((counting_from_one, GOOD.restore), {"restored_lookalike"}),
    "loses line ends": (
        (GOOD.mask, lambda text, vault: vault.restore(text).replace(".\n", ". ")),
        {"restored", "restored_lookalike"},
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_fails_its_own_checks_and_no_other(name):
    target, expected = FAULTS[name]
    assert failing(target) == expected


def test_a_name_that_is_half_masked_leaks():
    assert "no_leak" in failing(
        with_spans(lambda text, spans: [(start, end - 4) for start, end in spans if end - start > 4])
    )


@pytest.mark.parametrize("cover", ["**", "XXX"])
def test_a_name_that_lost_only_its_start_leaks(cover):
    def mask(text, spans):
        for start, end in reversed(spans):
            text = text[:start] + re.sub(r"\b\w{1,3}", cover, text[start:end]) + text[end:]
        return text

    assert "no_leak" in failing((mask, lambda text: text))


def test_replacing_the_whole_text_is_not_one_placeholder():
    assert failing((lambda text: ("<SECRET>", text), lambda _, text: text)) >= {
        "no_leak",
        "one_placeholder",
        "not_merged",
    }


def test_presidios_encryption_restores_by_offset_so_a_reply_is_an_error():
    key = {"key": "0123456789abcdef"}

    def mask(text, spans):
        found = [RecognizerResult("PERSON", start, end, 1.0) for start, end in spans]
        result = AnonymizerEngine().anonymize(text, found, {"DEFAULT": OperatorConfig("encrypt", key)})
        return result.text, result.items

    def restore(text, items):
        return DeanonymizeEngine().deanonymize(text, items, {"DEFAULT": OperatorConfig("decrypt", key)}).text

    assert failing((mask, restore)) - {"no_leak"} == {"one_placeholder", "restored_reply raises"}


def test_async_functions_are_awaited():
    async def mask(text, spans, language):
        return GOOD.mask(text, spans, language)

    async def restore(text, vault):
        return vault.restore(text)

    assert failing((mask, restore)) == set()


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (Pseudonymiser, "is a class"),
        (GOOD.mask, "neither a pair"),
        ((GOOD.mask, None), "neither a pair"),
        ((lambda text: None, GOOD.restore), "document pl-.*mask returned NoneType"),
    ],
)
def test_what_is_no_pseudonymiser_is_an_error(target, message):
    with pytest.raises(PiiguardError, match=message):
        failing(target)


@pytest.mark.parametrize(
    ("write", "allow_hashes", "remark"),
    [
        (lambda name: f"<PERSON_{''.join(word[0] for word in name.split())}1>", False, "is visible"),
        (lambda name: f"<PERSON_{name.encode().hex()}>", True, "left as hex"),
        (lambda name: f"<PERSON_{md5(name.encode()).hexdigest()[:8]}>", False, "left as an MD5 hash"),
        (lambda name: f"<PERSON_{md5(name.encode()).hexdigest()[:8]}>", True, ""),
    ],
)
def test_a_placeholder_that_is_made_of_the_name_leaks_it(write, allow_hashes, remark):
    document = Document("d", "pl", "Pisze do nas Jan Kowalski w sprawie faktury.", (Span(13, 25, "PERSON"),))
    pair = (lambda text, spans: text[:13] + write(text[13:25]) + text[25:], lambda text: text)
    flaws = list(Trip(Subject(pair, allow_hashes=allow_hashes), document, [(13, 25)]).no_leak())
    assert [remark in flaw.remark for flaw in flaws] == [True] * bool(remark)
