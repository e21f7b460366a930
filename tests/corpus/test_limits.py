"""The texts of `limits`."""

import pytest

from pytest_piiguard.config.settings import Limits
from pytest_piiguard.corpus.limits import open_limits


def test_the_texts_never_change():
    """A baseline holds this digest, so other texts need another version."""
    assert open_limits(Limits(language="en")).version == "limits@1,top_size=1000000,sha256=e766943dac79"


@pytest.mark.parametrize("top", [1_000, 1_001, 20_000, 1_000_000])
def test_no_text_is_longer_than_the_top_size_and_values_stand_at_its_very_ends(top):
    documents = {one.id: one for one in open_limits(Limits(top, language="pl")).documents("pl")}
    assert max(len(one.text) for one in documents.values()) == top
    assert documents[f"long-{top}-start"].spans[0].start == 0
    assert documents[f"long-{top}-end"].spans[-1].end == top
    assert {one.language for one in documents.values()} == {"pl"}
