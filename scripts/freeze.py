"""Freezes a new version of a built-in corpus: python scripts/freeze.py core@2

A released version never changes by a byte, so this refuses a version that exists. Each version also gets its
quick part, once; `python scripts/freeze.py quick` makes those that are missing.
"""

import sys

from freezing.cited import cited_documents
from freezing.conversations import generate_conversations
from freezing.cover import freeze_quick_parts
from freezing.files import SPLITS, dump_with_keys_escaped, freeze
from freezing.people import people_packs
from pytest_piiguard.corpus.generate.documents import DEFAULT_SEED, generate
from pytest_piiguard.corpus.generate.fields import generate_fields
from pytest_piiguard.corpus.generate.packs import pack_names, shipped_languages, shipped_pack
from pytest_piiguard.corpus.generate.stress.generation import stress_pack
from pytest_piiguard.corpus.generate.world import world_languages, world_pack
from pytest_piiguard.corpus.store import CORPORA

GENERATORS = {"core": generate, "stress": stress_pack}

if __name__ == "__main__":
    if sys.argv[1:] == ["quick"]:
        freeze_quick_parts()
        sys.exit()
    version = sys.argv[1] if len(sys.argv) == 2 else ""
    name, _, number = version.partition("@")
    if name not in (*GENERATORS, "world", "fields", "pl-public", "roundtrip") or not number.isdecimal():
        sys.exit(
            "usage: python scripts/freeze.py NAME@NUMBER, "
            "for core, stress, world, fields, pl-public or roundtrip"
        )
    if (CORPORA / version).exists():
        sys.exit(f"{version} exists; freeze the next version")
    if name == "world":
        languages = {language: generate(world_pack(language)) for language in world_languages()}
        freeze(CORPORA / version, DEFAULT_SEED, languages, dump_with_keys_escaped)
    elif name == "fields":
        languages = {
            language: [one for split in SPLITS for one in generate_fields(language, split, DEFAULT_SEED)]
            for language in shipped_languages()
        }
        freeze(CORPORA / version, DEFAULT_SEED, languages)
    elif name == "pl-public":
        freeze(CORPORA / version, None, {"pl": cited_documents()})
    elif name == "roundtrip":
        languages = {code: generate_conversations(pack) for code, pack in people_packs().items()}
        freeze(CORPORA / version, DEFAULT_SEED, languages, includes="roundtrip@1")
    else:
        packs = map(shipped_pack, pack_names())
        languages = {pack.language: GENERATORS[name](pack) for pack in packs}
        freeze(CORPORA / version, DEFAULT_SEED, languages)
    freeze_quick_parts()
