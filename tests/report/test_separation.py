"""The groups that explain broken values."""

from random import Random

from pytest_piiguard.report.separation import Observation, Rule, rules_for


def cases(breaks):
    random = Random(1)
    for entity in ("PESEL", "NIP", "EMAIL", "PHONE"):
        for _ in range(200):
            tags = {"context": random.choice(["bare", "cue", "label"]), "form": random.choice("abcd")}
            tags["genre"] = "letter" if tags["context"] == "bare" or random.random() < 0.3 else "chat"
            yield Observation(entity, tags, breaks(entity, tags, random))


def rule(entities, tag="", *values):
    return Rule(frozenset(entities.split()), tag, frozenset(values))


def test_the_cause_outranks_a_tag_that_only_goes_with_it():
    found = rules_for(list(cases(lambda entity, tags, _: entity != "EMAIL" and tags["context"] == "bare")))
    assert found == [rule("PESEL NIP PHONE", "context", "bare")]


def test_unrelated_changes_stay_apart_and_values_of_one_tag_together():
    def breaks(entity, tags, _):
        return {"PESEL": tags["context"] == "bare", "PHONE": tags["form"] in "ab", "EMAIL": True}.get(
            entity, False
        )

    expected = {rule("PESEL", "context", "bare"), rule("PHONE", "form", "a", "b"), rule("EMAIL")}
    assert set(rules_for(list(cases(breaks)))) == expected


def test_noise_gets_no_tag():
    found = rules_for(list(cases(lambda entity, tags, random: random.random() < 0.2)))
    assert found == [rule("PESEL NIP EMAIL PHONE")]
