"""Two leaks that real libraries had and mended. `benchmarks/real_leaks` has many more."""

import pytest

from benchmarks.real_leaks.pairs import HERE, Pair

from ..support.recipes import RELEASES


@pytest.mark.parametrize("name", ["django-5.2.20", "logfire-5.3.0"])
def test_the_broken_release_is_red_against_the_fixed_one(name, tmp_path):
    verdict, leaks = Pair.read(HERE / "open" / f"{name}.toml").gate(tmp_path / "project", RELEASES)
    assert (verdict, leaks.get("fields", 0) > 0) == ("red", True)
