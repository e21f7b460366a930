"""How many of the injected faults does a quick run catch? python -m benchmarks.quick_faults [--version 1]

Each fault is wrapped round a perfect detector, as in `fault_injection`, and gated quick and full in each
language.
"""

import argparse
from dataclasses import replace
from itertools import islice
from statistics import mean

from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.gate import quick

from .fault_injection import built_in, noisy, oracle, recorded, red_items, run, with_fault
from .faults import FAULTS

AT_ONCE = 3


def red_languages(old, new):
    return {key.language for key in red_items(old, new)}


def red_when_quick(detector, parts, old, frozen):
    new = run(detector, parts)
    within = {}
    for key, one in new.items():
        within[key] = quick.record_within_quick_part(
            key, old[key], replace(one.record, corpus=frozen[key.corpus].version)
        )
    return red_languages(within, new)


def red_among(faulty, sound, corpora, old):
    """Only a text whose spans changed can be a new fault, and one such fault makes its language red."""
    red = set()
    for (name, language), documents in corpora.items():
        changed = (one for one in documents if faulty(one.text, language) != sound(one.text, language))
        while language not in red and (some := list(islice(changed, AT_ONCE))):
            red |= red_languages(old, run(faulty, {(name, language): some}))
    return red


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", type=int, default=2, help="of core and stress")
    version = parser.parse_args().version
    corpora = built_in((), version)
    frozen = {name: open_frozen(f"{name}@{version}") for name in ("core", "stress")}
    parts = {}
    for name, language in corpora:
        parts[name, language] = quick.quick_part(frozen[name], language)

    imperfect = noisy(corpora, 0, "occurrence")
    red = red_when_quick(imperfect, parts, recorded(run(imperfect, corpora)), frozen)
    print(f"an unchanged, imperfect detector is red in {len(red)} languages")

    sound = oracle(corpora)
    old = recorded(run(sound, parts))  # it has no faults, so it stands for the whole too
    in_quick, in_full = {}, {}
    for faults in FAULTS.values():
        for name, fault in faults.items():
            in_quick[name] = red_among(with_fault(sound, fault), sound, parts, old)
            in_full[name] = red_among(with_fault(sound, fault), sound, corpora, old)
    caught = [name for name in in_full if in_full[name]]
    missed = [name for name in caught if not in_quick[name]]
    print(f"all languages: quick catches {len(caught) - len(missed)} of {len(caught)}; not {missed}")
    shares = []
    for language in sorted({language for _, language in corpora}):
        quick_count = sum(language in red for red in in_quick.values())
        full_count = sum(language in red for red in in_full.values())
        shares.append(quick_count / full_count)
        print(f"{language} alone: {quick_count} of {full_count}")
    print(f"one language: {mean(shares):.0%} on average, {min(shares):.0%} to {max(shares):.0%}")
    only_quick = sum(len(in_quick[name] - in_full[name]) for name in in_quick)
    print(f"red when quick and green when full: {only_quick} of {len(in_quick) * len(shares)} runs")


if __name__ == "__main__":
    main()
