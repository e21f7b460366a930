"""Lists the reasons for which a trial can fail, each in words, and says how common it is in real text.

The figures are model-written estimates of the share of real values that meet each. They only put the
findings in order.
"""

from typing import NamedTuple

from .trials import Outcome, Trial


class Reason(NamedTuple):
    """Says what makes a value leak. Its words follow "EMAIL leaks", and `{}` stands for the details."""

    words: str
    share: float
    is_shared: bool = True
    """One mistake has this effect on many entities, so they make one finding."""


class Failure(NamedTuple):
    """Holds a trial that went wrong, and why."""

    trial: Trial
    outcome: Outcome
    reason: Reason
    nearest: Trial | None = None
    """This is the most similar trial that went right."""
    detail: str = ""
    """This tells it from others with the same reason, as the name of a mark does."""
    weight: float = 1.0
    """The share of its reason is multiplied by this."""


# The value itself. The weight is the share of the entity's values that are like it.
NEVER_WHOLE = Reason("in every form that was tried: {}", 1, is_shared=False)
FORM = Reason("for some values: {}", 1, is_shared=False)
SEPARATORS = Reason("when it is written with {}", 1, is_shared=False)
MARK_INSIDE = Reason("when it has {} in it", 1, is_shared=False)
NO_TITLE = Reason("without a title before it", 1)
NO_CUE = Reason("unless certain words stand near it", 0.5)
SURROUNDINGS = Reason("beside certain text, though it is masked alone", 0.3, is_shared=False)
WORDING = Reason("or not, depending on the words around it", 0.3)
MEASURED = (FORM, SEPARATORS, MARK_INSIDE, NO_TITLE, NO_CUE, SURROUNDINGS, WORDING)

# Its spelling.
LOWER_CASE = Reason("in lower case", 0.05)
UPPER_CASE = Reason("with capital letters", 0.04)
ACCENTS = Reason("when it has letters that are not ASCII", 0.02)
NO_ACCENTS = Reason("when its accents are left out, or are characters of their own", 0.005)
SPACES = Reason("when its separators are {}", 0.004)
ESCAPED = Reason("when it is escaped for {}", 0.01)
LINE_BREAK = Reason("when a line break falls inside it", 0.002)
SCRIPT = Reason("in {}", 0.001)
INVISIBLE = Reason("when an invisible character is inside it", 0.0005)

# What stands around it.
TEXT_BEFORE = Reason("when any text stands before it", 0.9)
TEXT_AFTER = Reason("when any text follows it", 0.9)
AT_AN_END = Reason("when it is at the very {} of the text", 0.1)
WORD_AFTER = Reason("when a short word follows it", 0.1, is_shared=False)
NUMBER_BESIDE = Reason("when a number stands {} it", 0.02)
PUNCTUATION = Reason("next to punctuation: {}", 0.3, is_shared=False)
TOUCHED = Reason("when {} touches it", 0.01)
LINES = Reason("in a text of several lines", 0.3)
SECOND = Reason("when the text has more than one such value", 0.2)
REPEATED = Reason("when the same value stands twice", 0.1)
MANY = Reason("when the text has very many such values", 0.01)
ADJACENT = Reason("right beside another such value", 0.01)
OTHER_ENTITY = Reason("when the text has a value of another entity too", 0.2)
SHIFTED = Reason("after {}, as if offsets were counted wrongly", 0.03)
PLACEHOLDER = Reason("when the text already has one of the guard's placeholders", 0.02)
CONTAINER = Reason("inside {}", 0.03)
LONG = Reason("in a long text{}", 0.03)
TITLE = Reason("with a title before it", 0.03)

# How it travels.
CUT = Reason("when the stream is cut inside it", 0.5)
CHUNKS = Reason("when the stream comes in several chunks", 0.5)
LAYOUT = Reason("at {}", 0.15)
UNKNOWN_NAME = Reason("under common names of fields: {}", 0.4)
NAME_SPELLING = Reason("when the name of its field is spelt {}", 0.1)
IN_DATA = Reason("under a known name, in {}", 0.08)
IN_A_STRING = Reason("under a known name inside a string: {}", 0.07)
FIELD_VALUE = Reason("under a known name, for some sorts of value: {}", 0.05)

# These are no leaks, and their words stand alone.
FALSE_ALARM = Reason("{}", 0.02, is_shared=False)
HARMLESS_NAME = Reason("fields with harmless names are masked: {}", 0.02)
PROBLEM = Reason("{}", 0.05, is_shared=False)

ENTITY_SHARES = {"PERSON": 1, "EMAIL": 1, "SECRET": 0.8, "PHONE": 0.8, "CREDIT_CARD": 0.6, "IP_ADDRESS": 0.5}
"""This says how often each entity is met, against names. Any other counts as `OTHER_SHARE`."""
OTHER_SHARE = 0.3
UNUSUAL = 0.05
"""This is the weight of an entity that `core` lacks."""
BY_CHANCE = 0.1
"""This is the weight of one failure of a model, which the next value may not share."""

RARE = 0.01
"""This is the weight of a value that is valid and rare."""
