"""The checks on conversations, against sound pseudonymisers of several designs and ones with one fault."""

import re
from collections import defaultdict
from hashlib import sha256
from itertools import count

import pytest

from pytest_piiguard import Pseudonymiser
from pytest_piiguard.config.floors import CONVERSATION_CHECKS
from pytest_piiguard.corpus.store import open_frozen, quick_ids
from pytest_piiguard.detectors.base import Setup
from pytest_piiguard.errors import DetectorError
from pytest_piiguard.roundtrip import running
from pytest_piiguard.roundtrip.subject import Subject
from pytest_piiguard.roundtrip.trip import is_conversation

TAG = re.compile(r"<PERSON_\w+>")
INFLECTED = Pseudonymiser("inflected")


def conversations(language, split="test"):
    return list(filter(is_conversation, open_frozen("roundtrip@2", split).documents(language)))


DOCUMENTS = conversations("pl", "dev")[:30]


def results(target, documents=DOCUMENTS):
    return running.run_round_trip(Subject(target), documents).results


def failing(target, documents=DOCUMENTS):
    found = results(target, documents)
    assert set(found) == set(CONVERSATION_CHECKS)
    raising = {check for check, result in found.items() if isinstance(result, Exception)}
    flawed = {check for check in found.keys() - raising if found[check].rate().value < 1}
    return flawed | {f"{check} raises" for check in raising}


def flaws(target, check):
    return [(one.document, flaw) for one in results(target)[check].attempts for flaw in one.flaws]


class Sound:
    """A dict from placeholders to names, which is passed on. Each subclass changes one thing."""

    def mask(self, text, spans, vault):
        vault = self.opened(vault, spans)
        self.in_this_call = count(1)
        masked, done = "", 0
        for start, end in spans:
            masked += text[done:start] + self.placeholder(text[start:end], vault)
            done = end
        return masked + text[done:], vault

    def opened(self, vault, spans):
        return {} if vault is None else vault

    def placeholder(self, name, vault):
        placeholder = self.known(name, vault) or self.new(name, vault)
        vault[placeholder] = name
        return placeholder

    def known(self, name, vault):
        return next((placeholder for placeholder, one in vault.items() if one == name), None)

    def new(self, name, vault):
        return f"<PERSON_{len(vault) + 1}>"

    def restore(self, text, vault):
        return TAG.sub(lambda one: vault.get(one[0], one[0]), text)


class Hashing(Sound):
    def new(self, name, vault):
        return f"<PERSON_{sha256(b'a secret key' + name.encode()).hexdigest()[:8]}>"


class Strict(Sound):
    def restore(self, text, vault):
        return TAG.sub(lambda one: vault[one[0]], text)


class Inventing(Sound):
    def new(self, name, vault):
        first, last = divmod(len(vault), 4)
        return f"{['Ulf', 'Yves', 'Xena', 'Quirin'][first]} {['Ulmer', 'Yates', 'Xiong', 'Quinn'][last]}"

    def restore(self, text, vault):
        for placeholder, name in vault.items():
            text = text.replace(placeholder, name)
        return text


def by_id(inner, key=lambda conversation: conversation):
    vaults = defaultdict(dict)

    async def mask(text, spans, conversation):
        return inner.mask(text, spans, vaults[key(conversation)])[0]

    return mask, lambda text, conversation: inner.restore(text, vaults[key(conversation)])


def with_own_vault(inner):
    vault = {}
    return lambda text, spans: inner.mask(text, spans, vault)[0], lambda text: inner.restore(text, vault)


SOUND = {
    "a dict": Sound,
    "hashes": Hashing,
    "invented names": Inventing,
    "raises on what it does not know": Strict,
    "vaults by id": lambda: by_id(Sound()),
    "keeps nothing": lambda: (lambda text, spans: INFLECTED.mask(text, spans, "pl"), INFLECTED.restore),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_pseudonymiser_passes(name):
    assert failing(SOUND[name]()) == set()


@pytest.mark.parametrize(
    ("strategy", "language"),
    [("exact", "pl"), ("exact", "uk"), ("inflected", "pl"), ("inflected", "uk"), ("lemma", "pl")],
)
def test_a_reference_strategy_passes(strategy, language):
    documents = conversations(language)[: 8 if strategy == "lemma" else 30]
    assert failing(Pseudonymiser(strategy), documents) == set()


class Restarting(Sound):
    def new(self, name, vault):
        return f"<PERSON_{next(self.in_this_call)}>"


class Shared(Sound):
    def __init__(self):
        self.vault = {}

    def opened(self, vault, spans):
        return self.vault


class FallingBack(Sound):
    """What its own vault lacks, it looks up in that of the latest call."""

    def opened(self, vault, spans):
        self.latest = super().opened(vault, spans)
        return self.latest

    def restore(self, text, vault):
        return super().restore(text, self.latest | vault)


class RestoringFromTheLatest(FallingBack):
    def restore(self, text, vault):
        return super().restore(text, self.latest)


class LosingItOnANamelessTurn(Hashing):
    def opened(self, vault, spans):
        return super().opened(vault if spans else None, spans)


class Evicting(Hashing):
    def opened(self, vault, spans):
        return dict(list((vault or {}).items())[-8:])


class StrictlyEvicting(Evicting, Strict):
    pass


class NotLookingBack(Sound):
    def opened(self, vault, spans):
        self.before = set(vault or ())
        return super().opened(vault, spans)

    def known(self, name, vault):
        return super().known(name, {key: one for key, one in vault.items() if key not in self.before})


class SkippingWhomItKnows(NotLookingBack):
    def placeholder(self, name, vault):
        return name if name in map(vault.get, self.before) else super().placeholder(name, vault)


class BySurname(Sound):
    def known(self, name, vault):
        return next((key for key, one in vault.items() if one.split()[-1] == name.split()[-1]), None)


class CachingAcrossConversations(Sound):
    def __init__(self):
        self.cache = {}

    def new(self, name, vault):
        return self.cache.setdefault(name, super().new(name, vault))


class ReplacingPrefixes(Inventing):
    def new(self, name, vault):
        return f"PERSON_{len(vault) + 1}"


class LinkingOnlyWithinACall(Sound):
    def mask(self, text, spans, vault):
        vault = self.opened(vault, spans)
        masked, own = INFLECTED.mask(text, spans, "pl")
        return TAG.sub(lambda one: self.placeholder(own.forms[one[0],], vault), masked), vault


MERGES = {"turns_not_merged", "turns_restored"}
FAULTS = {
    "numbers from one at each call": (Restarting, MERGES),
    "does so in a vault of its own": (
        lambda: with_own_vault(Restarting()),
        {*MERGES, "isolated"},
    ),
    "has one vault for all": (Shared, {"isolated"}),
    "has no way to tell conversations apart": (lambda: with_own_vault(Sound()), {"isolated"}),
    "ignores the id": (lambda: by_id(Sound(), lambda _: "all"), {"isolated"}),
    "falls back on another vault": (FallingBack, {"isolated"}),
    "restores from the latest vault": (RestoringFromTheLatest, {"turns_restored", "isolated"}),
    "loses the vault on a turn without names": (LosingItOnANamelessTurn, {"turns_restored"}),
    "keeps only eight names": (Evicting, {"turns_restored"}),
    "raises on those that it dropped": (StrictlyEvicting, {"turns_restored"}),
    "gives a new placeholder in each turn": (NotLookingBack, {"turns_one_placeholder"}),
    "links forms only within a call": (LinkingOnlyWithinACall, {"turns_one_placeholder"}),
    "leaves a known name visible": (SkippingWhomItKnows, {"turns_no_leak"}),
    "takes relatives for one": (BySurname, MERGES),
    "caches placeholders across conversations": (CachingAcrossConversations, MERGES),
    "takes PERSON_10 for PERSON_1": (ReplacingPrefixes, {"turns_restored"}),
    "masks nothing": (lambda: (lambda text: text, lambda text: text), {"turns_no_leak", "turns_restored"}),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_fails_its_own_checks_and_no_other(name):
    make, expected = FAULTS[name]
    assert failing(make()) == expected


@pytest.mark.parametrize("language", ["pl", "uk"])
def test_the_quick_part_catches_the_two_gravest_faults(language):
    part = [one for one in conversations(language) if one.id in quick_ids("roundtrip@2")[language]]
    assert "turns_not_merged" in failing(Restarting(), part)
    assert failing(Shared(), part) == {"isolated"}


def test_a_leak_has_the_offsets_of_the_corpus():
    found = flaws(SkippingWhomItKnows(), "turns_no_leak")
    assert {document.tags["conversations"] for document, _ in found} == {"1", "2"}
    for document, flaw in found:
        assert (flaw.start, flaw.end) in [(span.start, span.end) for span in document.spans]
        assert repr(" ".join(document.text[start:end] for start, end in flaw.visible)) in flaw.remark


def test_a_span_that_runs_over_a_turn_is_cut_to_it():
    seen = []

    def mask(text, spans, conversation):
        seen.append((text, spans))
        return text

    document = DOCUMENTS[0]
    everything = running.Spans("all", [[(0, len(document.text))]], Setup({}))
    running.run_round_trip(Subject((mask, lambda text: text)), [document], lambda _: everything)
    turns = [line[3:] for line in document.text.splitlines()]
    assert seen[: len(turns)] == [(turn, [(0, len(turn))]) for turn in turns]


@pytest.mark.parametrize(
    ("error", "spoilt"),
    [
        (ConnectionError("the vault is down"), {"turns_restored raises", "isolated raises"}),
        (KeyError("SECRET_KEY"), {"turns_restored raises"}),
    ],
)
def test_a_restore_that_crashes_is_an_error(error, spoilt):
    def restore(text, vault):
        raise error

    assert failing((Sound().mask, restore)) == spoilt


def test_a_mask_that_crashes_on_a_later_turn_names_the_document():
    def mask(text, spans, vault):
        assert vault is None
        return Sound().mask(text, spans, vault)

    with pytest.raises(DetectorError, match=f"failed on document {DOCUMENTS[0].id}: AssertionError"):
        results((mask, Sound().restore))


def test_on_a_single_document_defaults_are_left_as_they_are():
    seen = set()

    def mask(text, vault="mine", conversation="default"):
        seen.add((vault, conversation))
        return text, {}

    results((mask, lambda text, vault: text), open_frozen("roundtrip@1", "dev").documents("pl")[:2])
    assert seen == {("mine", "default")}


def test_the_reference_leaves_an_earlier_vault_as_it_was():
    _, first = INFLECTED.mask("Pan Nowak pisze.", [(4, 9)], "pl")
    masked, second = INFLECTED.mask("To Jan Nowak, nie <PERSON_2>.", [(3, 12)], "pl", first)
    assert masked == "To <PERSON_1>, nie <PERSON_2>."
    masked, third = INFLECTED.mask("Piotr Nowak zna Jana Nowaka.", [(0, 11), (16, 27)], "pl", second)
    assert masked == "<PERSON_3> zna <PERSON_1>."
    assert [vault.restore("<PERSON_3>!") for vault in (second, third)] == ["<PERSON_3>!", "Piotr Nowak!"]
