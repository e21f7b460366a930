"""A language with a region never gives another country's value."""

import pytest

from pytest_piiguard import PiiCanary, PiiFaker, PiiguardError

pytestmark = pytest.mark.parametrize("maker", [PiiFaker, PiiCanary])


@pytest.mark.parametrize("language", ["en-AU", "pt-AO", "de_AT.UTF-8", "es-419", "zh-Hant-TW", "fr-ca"])
def test_another_country_is_refused(maker, language):
    for entity in ("ADDRESS", "PHONE", "BANK_ACCOUNT"):
        with pytest.raises(PiiguardError, match=f"no values of {entity} for '{language}'"):
            maker()(entity, language)
    for entity in ("PERSON", "EMAIL", "CREDIT_CARD"):
        assert maker()(entity, language) == maker()(entity, language[:2])


@pytest.mark.parametrize("language", ["pl-PL", "en-US", "uk_UA", "sv-se", "zh-Hans", "zh-Hans-CN"])
def test_the_packs_own_country_works(maker, language):
    assert maker()("ADDRESS", language) == maker()("ADDRESS", language[:2])


def test_a_form_tagged_with_the_country_works(maker):
    assert maker()("BANK_ACCOUNT", "en-GB", country="GB").startswith("GB")
