"""The frozen corpora."""

import gzip
from hashlib import sha256

import pytest

from pytest_piiguard.corpus.generate.documents import generate
from pytest_piiguard.corpus.generate.packs import pack_names, shipped_pack
from pytest_piiguard.corpus.generate.stress.generation import stress_pack
from pytest_piiguard.corpus.store import CORPORA, manifest_of, open_frozen

# The sha256 of each version's uncompressed files, in the order of their names. These never change.
RELEASED = {
    "core@1": "e2af8a3624c1fc39d7e6311ce8b42abd145e3cccd8a74159187b0f7d5f59ad90",
    "core@2": "e94b49caf849488b799e8f04fea989aad946497a48a37bd37c58b2443ebd234d",
    "fields@1": "6bd8fb90e210d665e43b5f035fe79ccacd4976e00fafcfb732dd8612f85f34d3",
    "pl-public@1": "800f201d456e33a35876d24fcc2cc7694429de6899a48919e2b10814db1774ec",
    "roundtrip@1": "9d6653741b5d89e0bb8b07fde658cdfbea650c9fd2ec2f9437bdfe6766d7c3db",
    "roundtrip@2": "1a4119276d699bdf2404645998b822ea96fa0c9c5199265dcd0a511688370aa2",
    "stress@1": "03d1173dea5f14375fbfa0a4328b1296c3efbe43576fcf2e676634c1a3ba9e36",
    "stress@2": "aa960c1a720c210aad37983da923abda6c475286dc8e84d8953a313511900599",
    "world@1": "8cc674386e23d76ce4462987ec548c891c279107f79cc25bf9d001832d6fd350",
}


def test_no_released_version_changes_by_a_byte():
    assert {
        folder.name: sha256(
            b"".join(gzip.decompress(path.read_bytes()) for path in sorted(folder.glob("*.gz")))
        ).hexdigest()
        for folder in CORPORA.iterdir()
    } == RELEASED


@pytest.mark.parametrize("name", pack_names())
def test_core_is_what_the_packs_generate(name):
    """So the packs' tests speak for the frozen corpus. A change to a pack needs a new version."""
    pack, version = shipped_pack(name), "core@2"
    documents = generate(pack, manifest_of(version)["seed"])
    for split in ("test", "dev"):
        assert open_frozen(version, split).documents(pack.language) == [
            one for one in documents if one.tags["split"] == split
        ]


def test_the_second_stress_corpus_is_what_a_pack_generates():
    assert open_frozen("stress@2").documents("en-GB") == stress_pack(shipped_pack("en-GB"))


@pytest.mark.parametrize("name", ["core", "stress"])
def test_the_second_version_has_at_most_a_tenth_more_text(name):
    first, second = (
        sum(splits["test"]["characters"] for splits in manifest_of(f"{name}@{number}")["languages"].values())
        for number in (1, 2)
    )
    assert second <= 1.1 * first


def test_the_default_corpora_are_lean():
    characters = {
        version: sum(splits["test"]["characters"] for splits in manifest_of(version)["languages"].values())
        for version in ("core@1", "stress@1")
    }
    assert characters["stress@1"] <= characters["core@1"]
    assert (
        sum(path.stat().st_size for version in characters for path in (CORPORA / version).iterdir())
        < 5_000_000
    )
