import re
from random import Random

import pytest
import regex

from pytest_piiguard.probes.drawing import Drawer, DrawOptions
from pytest_piiguard.probes.matching import Matcher, TooSlow
from pytest_piiguard.probes.parsing import parse
from pytest_piiguard.probes.tree import Goal

SOURCES = [
    r"\b[a-c]{1,3}-?\d+\b",
    r"(?i)(a|ab)(c|bcd)?1*?2",
    r"(?<![\w-])(?:a+|b)(?:\.\w\w?)*(?!\d)",
    r"(?<=\b(?:a|bc)\s*:?\s*)\d{2,}",
    r"\d([- ])\d\1\d",
    r"(?m)^(?=.*?\d)[^\sA]{2,4}$",
    r"(?:a?b?)*1",
    r"(?x) a \s b  # a comment with [ and |" + "\n | [#]1",
    r"\p{Lu}\p{Ll}+|[[:digit:]\p{Cyrillic}]{2}",
    r"(?<first>[ab])\x2d(?P=first)",
]


@pytest.mark.parametrize("source", SOURCES)
def test_it_matches_what_the_regex_package_matches(source):
    root, random, matched = parse(source), Random(1), 0
    drawer = Drawer(root, random)
    for _ in range(300):
        noise = "".join(random.choices("abcAB12 -.:\nЖ", k=random.randrange(6)))
        text = noise[:2] + "".join(drawer.draw(Goal(root, "match"), DrawOptions())) + noise[2:]
        expected = [found.span() for found in regex.finditer(source, text) if found[0]]
        assert [(one.start, one.end) for one in Matcher(text).find_all(root)] == expected, text
        matched += bool(expected)
    assert matched > 30


@pytest.mark.parametrize(
    ("source", "text"),
    [(r"\Qa.b\E\h\x{41}\z", "a.b A"), (r"(?<n>\d)\k<n>[^]", "11\n"), (r"[\w-.]+", "a-b.c")],
)
def test_it_reads_the_syntax_of_other_languages(source, text):
    (match,) = Matcher(text).find_all(parse(source))
    assert (match.start, match.end) == (0, len(text))


@pytest.mark.parametrize("source", [r"\((?:\d|(?R))*\)", r"\p{Klingon}+", r"(?:cat){e<=1}\d"])
def test_what_it_cannot_read_is_an_error(source):
    with pytest.raises(re.error):
        parse(source)


def test_it_gives_up_on_endless_backtracking():
    with pytest.raises(TooSlow):
        Matcher("a" * 40).find_all(parse("(a+)+b"))
