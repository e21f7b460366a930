"""The provider, in the real Faker and factory_boy."""

import doctest

import pytest
from stdnum.br import cpf
from stdnum.exceptions import InvalidChecksum
from stdnum.pl import nip, pesel

from pytest_piiguard import PiiguardError, PiiProvider

from ..support.project import ROOT
from .test_own_packs import STAFF

pytestmark = pytest.mark.usefixtures("faker_installed")


def fake(locale="en_US", seed=1):
    from faker import Faker

    made = Faker(locale)
    made.add_provider(PiiProvider)
    made.seed_instance(seed)
    return made


@pytest.mark.parametrize("locale", ["pl_PL", "de_DE", "en_GB", "ja_JP"])
def test_a_national_number_is_valid_and_plain_in_every_locale(locale):
    made = fake(locale)
    for method, scheme in ((made.pesel, pesel), (made.nip, nip), (made.br_cpf, cpf)):
        for value in (method() for _ in range(20)):
            assert scheme.validate(value) == value


def test_values_follow_fakers_seeds():
    from faker import Faker

    def draws(made):
        return [
            made.pesel(),
            made.name(),
            made.pii("PHONE"),
            made.pii_negative("BR_CPF"),
            made.pii_forms("NIP"),
        ]

    assert draws(fake(seed=1)) == draws(fake(seed=1)) != draws(fake(seed=2))
    shared = Faker()
    shared.add_provider(PiiProvider)
    Faker.seed(5)
    first = draws(shared)
    Faker.seed(5)
    assert draws(shared) == first != draws(shared)


def test_other_values_follow_the_locale():
    assert fake("pl_PL").pii("PHONE", spelling="international").startswith("+48")
    assert fake("sv_SE").pii("PHONE", spelling="international").startswith("+46")
    assert fake("sv_SE").pii("PHONE", "pl", spelling="international").startswith("+48")
    with pytest.raises(PiiguardError, match="no values of ADDRESS for 'de_AT'"):
        fake("de_AT").pii("ADDRESS")
    with pytest.raises(PiiguardError, match="no language pack 'ja_JP'"):
        fake("ja_JP").person()


def test_written_forms_and_hard_negatives():
    made = fake("pl_PL")
    assert made.br_cpf(spelling="dotted")[3::4] == "..-"
    forms = made.pii_forms("BR_CPF")
    assert len(forms) == 3
    assert len({cpf.validate(one) for one in forms}) == 1
    for name, scheme in (("PESEL", pesel), ("BR_CPF", cpf)):
        with pytest.raises(InvalidChecksum):
            scheme.validate(made.pii_negative(name))
    assert made.pii_negative("order_number")


def test_fakers_own_general_methods_stay():
    made = fake("de_DE")
    assert made.email(domain="example.org").endswith("@example.org")
    assert made.iban().startswith("DE")


def test_unique_and_a_projects_own_entities(project):
    project.pytester.makefile(".toml", **{"staff/pack": STAFF.replace("PERSON =", "CITY =")})
    project.config("", corpora=["staff"])
    made = fake()
    assert len({made.unique.employee_number() for _ in range(50)}) == 50
    assert made.pii("CITY") == "kapitan Żbik" != made.city()


def test_factory_boy():
    import factory
    import factory.random

    factory.Faker.add_provider(PiiProvider)

    class Customer(factory.DictFactory):
        pesel = factory.Faker("pesel")
        tax = factory.Faker("nip", spelling="dashed")
        typo = factory.Faker("pii_negative", name="PESEL")

    factory.random.reseed_random(3)
    customer = Customer()
    factory.random.reseed_random(3)
    assert Customer() == customer
    assert pesel.is_valid(customer["pesel"])
    assert nip.is_valid(customer["tax"])
    assert "-" in customer["tax"]
    assert not pesel.is_valid(customer["typo"])


def test_the_guides_example():
    assert doctest.testfile(str(ROOT / "docs/guide/test-data.md"), module_relative=False) == (0, 9)
