"""A part that a fake shares with its value by chance is no leak, and one that it keeps is."""

import re
import sys
from functools import cache
from itertools import count
from random import Random

import pytest

from pytest_piiguard import PiiguardError

from .support import ADDRESS, EMAILS, labelled, letters, run, visible, writing


def faker(seed, keep=lambda value: ""):
    random = Random(seed)

    def fake(value):
        name = random.choice(["sandra", "ewa", "olga", "piet", "noor", "yusuf"]) + str(random.randrange(1000))
        return name + (keep(value) or random.choice(["@gmail.com", "@example.net", "@onet.pl", "@web.de"]))

    return fake


@pytest.mark.parametrize("remember", [lambda fake: fake, cache], ids=["at random", "by value"])
def test_a_fake_that_is_like_its_value_by_chance_masks_it_in_fifty_runs(remember):
    assert [seed for seed in range(50) if visible(run(writing(remember(faker(seed))), letters()))] == []


@pytest.mark.parametrize("remember", [lambda fake: fake, cache], ids=["at random", "by value"])
def test_a_fake_that_keeps_the_domain_leaks_it(remember):
    for seed in range(5):
        guard = writing(remember(faker(seed, keep=lambda value: value[value.index("@") :])))
        assert visible(run(guard, letters())) == ["gmail.com", "poczta.onet.pl", "example.net"]


def test_a_fake_that_keeps_only_a_known_domain_leaks_it():
    guard = writing(
        faker(0, keep=lambda value: "@poczta.onet.pl" if value.endswith("@poczta.onet.pl") else "")
    )
    assert visible(run(guard, letters()))[0].startswith("poczta")


@pytest.mark.parametrize("kept", [0, 2, 4])
def test_a_fake_number_leaks_just_the_last_digits_that_it_keeps(kept):
    def guard(text, random=Random(0)):  # noqa: B008
        def fake(number):
            return "".join(random.choices("0123456789", k=11 - kept)) + number[0][11 - kept :]

        return re.sub(r"\b\d{11}\b", fake, text)

    documents = [labelled(f"The number is {one}, I think.", one) for one in ("85031412347", "44051401359")]
    assert visible(run(guard, documents)) == [one[-kept:] for one in ("2347", "1359") if kept]


def test_a_fixed_fake_has_its_own_ending():
    assert visible(run(writing(lambda value: "john.doe@mail.com"), letters())) == []


def test_a_guard_that_misses_a_value_now_and_again_does_not_pass():
    fake, seen = faker(0), set()

    def guard(text):
        is_first = text not in seen and EMAILS[1] in text
        seen.add(text)
        return text if is_first else writing(fake)(text)

    assert visible(run(guard, letters())) == [EMAILS[1]]


@pytest.mark.parametrize(
    ("tag", "expected"),
    [("[EMP]", []), ("<employee>", []), ("EMP-******", ["EMP"]), ("[EMP_3456]", ["3456"])],
)
def test_the_fixed_start_of_a_code_is_hidden_by_a_tag(tag, expected):
    def guard(text):
        return re.sub(r"EMP-\d\d(\d{4})", tag.replace("3456", r"\1"), text)

    found = visible(run(guard, [labelled("The badge EMP-123456 was lost.", "EMP-123456")]))
    assert [one.removeprefix("EMP ") for one in found] == expected


def test_a_verdict_does_not_depend_on_which_other_documents_ran():
    def numbered():
        numbers = count(1)
        return writing(lambda value: f"mail{next(numbers)}")

    together = run(numbered(), letters()).predictions
    assert [run(numbered(), [one]).predictions[0] for one in letters()] == together
    assert all(len(own) == 1 for own in together)


def test_a_guard_that_fails_on_the_sample_is_still_read():
    replies = {one.text: ADDRESS.sub("<email>", one.text) for one in letters()}
    assert visible(run(lambda text: replies[text], letters())) == []


def test_a_guard_that_exits_on_the_sample_is_an_error():
    with pytest.raises(PiiguardError, match="SystemExit"):
        run(lambda text: text if "Please write" in text else sys.exit(0), letters())


def test_a_fake_number_that_keeps_its_middle_leaks_that():
    random = Random(0)

    def guard(text):
        return re.sub(
            r"\d{4}(\d{8})\d{4}",
            lambda card: f"{random.randrange(10**4):04}{card[1]}{random.randrange(10**4):04}",
            text,
        )

    assert visible(run(guard, [labelled("Charge 5526697776148535 today.", "5526697776148535")])) == [
        "69777614"
    ]


def test_a_fake_that_keeps_the_domain_on_half_of_its_calls_is_caught():
    random, fake = Random(0), faker(0)
    guard = writing(
        lambda value: "olga" + value[value.index("@") :] if random.random() < 0.5 else fake(value)
    )
    documents = [
        labelled(f"Write to ann@{name}.example today.", f"ann@{name}.example", id=name)
        for name in (f"firm{letter}" for letter in "abcdefghijklmnop")
    ]
    assert len(visible(run(guard, documents))) >= 4


@pytest.mark.parametrize("constant", ["n/a", "E-Mail", "a@b.c", "NULL"])
def test_a_short_constant_is_learned(constant):
    documents = [*letters(), labelled("siobhan.amal@email.com", "siobhan.amal@email.com")]
    assert visible(run(writing(lambda value: constant), documents)) == []
