import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_piiguard.detectors import registry, rules
from pytest_piiguard.detectors.base import Spec
from pytest_piiguard.detectors.rules.languages import LANGUAGES, tables_for
from pytest_piiguard.entities import GROUP_OF
from pytest_piiguard.errors import ConfigError


def find(text, language="pl", **options):
    (found,) = rules.load(Spec("rules", options=options)).detect_batch([text], language)
    return [(one.label, text[one.start : one.end]) for one in found]


def split(marked):
    before, value, after = marked.replace("⟧", "⟦").split("⟦")
    return before + value + after, value


# Most numbers are the examples in python-stdnum's documentation, or published specimens.
IDENTIFIERS = [
    ("pl", "PESEL", "Wpisano ⟦44051401359⟧ w formularzu."),
    ("pl", "NIP", "Mój NIP to ⟦526 26 05 735⟧."),
    ("pl", "NIP", "Firma ⟦856-734-62-15⟧ zalega."),
    ("pl", "NIP", "Sprzedawca ⟦PL8567346215⟧"),
    ("pl", "REGON", "REGON: ⟦36 92 67 361⟧"),
    ("pl", "REGON", "Oddział ma regon ⟦12345678512347⟧."),
    ("pl", "REGON", "Oddział ⟦12345678512347⟧ zamknięto."),
    ("pl", "ID_CARD", "Okazał ⟦ABA 300000⟧."),
    ("pl", "PASSPORT", "Numer paszportu ⟦ZS0000177⟧."),
    ("pl", "BANK_ACCOUNT", "Wpłać na ⟦61 1090 1014 0000 0712 1981 2874⟧ do piątku."),
    ("pl", "BANK_ACCOUNT", "Wpłać na ⟦PL 61109010140000071219812874⟧ do piątku."),
    ("en", "US_SSN", "It reads ⟦536-90-4399⟧."),
    ("en", "CREDIT_CARD", "Use ⟦3782 822463 10005⟧ instead."),
    ("en", "CREDIT_CARD", "Use ⟦4111 1111 1111 1111⟧ 12/29."),
    ("de", "DE_STEUER_ID", "Steuer-ID: ⟦36 574 261 809⟧"),
    ("fr", "FR_NIR", "Voici ⟦2 95 10 99 126 111 93⟧ pour vous."),
    ("fr", "FR_NIR", "NIR ⟦253072B07300470⟧"),
    ("es", "ES_DNI", "Soy ⟦54.362.315-K⟧ y vivo aquí."),
    ("es", "BANK_ACCOUNT", "Paga a ⟦ES91 2100 0418 4502 0005 1332⟧ para el alquiler"),
    ("it", "IT_CODICE_FISCALE", "Ecco ⟦RCC MNL 83S18 D969H⟧ come richiesto."),
    ("pt", "PT_NIF", "Contribuinte n.º ⟦501 964 843⟧."),
    ("nl", "NL_BSN", "Mijn BSN is ⟦111222333⟧."),
    ("nl", "BANK_ACCOUNT", "Graag naar ⟦nl91 abna 0417 1643 00⟧ overmaken."),
    ("sv", "SE_PERSONNUMMER", "Gäller ⟦880320-0016⟧."),
    ("sv", "SE_PERSONNUMMER", "Gäller ⟦198803200016⟧."),
    ("uk", "UA_RNTRC", "РНОКПП ⟦1759013776⟧"),
    ("hi", "IN_AADHAAR", "⟦२३४१२३४१२३४६⟧ मेरा आधार नंबर है।"),
    ("zh", "CN_RESIDENT_ID", "请核对⟦11010519491231002X⟧是否正确"),
    ("fa", "IR_NATIONAL_ID", "كد ملي من ⟦۰۴۹۹۳۷۰۸۹۹⟧ است"),
    ("fa", "BANK_ACCOUNT", "به ⟦IR062960000000100324200001⟧ واریز شد"),
]
OTHERS = [
    ("da", "DK_CPR", "Det er ⟦211062-5629⟧."),
    ("bn", "BD_NID", "আমার এনআইডি নম্বর ⟦৫৯৭৩৮৪১২০৬⟧।"),
    ("en", "BANK_ACCOUNT", "My checking account is ⟦004471982210⟧."),
    ("en", "PASSPORT", "Passport no. ⟦A04471982⟧"),
    ("pl", "PHONE", "Złap mnie: ⟦601 234 567⟧."),
    ("pl", "PHONE", "⟦(+48) 22 123 45 67 wew. 12⟧"),
    ("en", "PHONE", "Try ⟦(212) 555-0142⟧ today."),
    ("de", "PHONE", "Unter ⟦+49 (0)30 901820⟧ klappt es."),
    ("de", "PHONE", "Unter ⟦030 / 901820⟧ klappt es."),
    ("fr", "PHONE", "C'est le ⟦06.12.34.56.78⟧."),
    ("da", "PHONE", "Tlf. ⟦20 12 34 56⟧"),
    ("zh", "PHONE", "请打⟦１３８１２３４５６７８⟧找我"),
    ("bn", "PHONE", "⟦০১৮১২-৩৪৫৬৭৮⟧ নম্বরে"),
    ("fa", "PHONE", "با ⟦۰۹۱۲۳۴۵۶۷۸۹⟧"),
    ("zh", "EMAIL", "请发到⟦li.na@example.cn⟧谢谢"),
    ("en", "EMAIL", "to='⟦o'neil+x@mail.example.org⟧'."),
    ("zh", "URL", "见⟦https://example.cn/u/7?x=1⟧，谢谢"),
    ("en", "URL", "(see ⟦www.example.org/a⟧)."),
    ("en", "IP_ADDRESS", "From ⟦203.0.113.7⟧:8080."),
    ("en", "IP_ADDRESS", "From [⟦2001:db8::ff00:42⟧]."),
    ("pl", "SECRET", "Hasło do panelu to ⟦Zima#2031!⟧."),
    ("de", "SECRET", '{"apiKey": "⟦correct horse⟧"}'),
    ("zh", "SECRET", "密码是⟦Lw83#kq1⟧请保密"),
    ("en", "SECRET", "Paste ⟦q7Rk2LmZ9xTb4WcY8nVd1HsP⟧ there."),
    ("en", "SECRET", "db://app:⟦hunter22⟧@localhost/x"),
    ("pl", "DATE_OF_BIRTH", "Urodzona ⟦3 października 1971⟧ r., umowa z 04.05.2020."),
    ("en", "DATE_OF_BIRTH", "I was born on ⟦March 3rd, 1971⟧."),
    ("de", "DATE_OF_BIRTH", "Sie wurde am ⟦3. März 1971⟧ geboren."),
    ("es", "DATE_OF_BIRTH", "Nací el ⟦3 de marzo de 1971⟧."),
    ("hi", "DATE_OF_BIRTH", "जन्म तिथि ⟦३ मार्च १९७१⟧ है"),
    ("zh", "DATE_OF_BIRTH", "他⟦1971年3月3日⟧出生"),
    ("fa", "DATE_OF_BIRTH", "متولد ⟦۱۳۵۰/۰۱/۱۲⟧"),
    ("pl", "PERSON", "Rozmawiałem z panią dr ⟦Żanetą Łoś-Wójcik⟧ wczoraj."),
    ("nl", "PERSON", "Geachte mevrouw ⟦van der Meer⟧,"),
    ("uk", "PERSON", "ПІБ: ⟦Їжак Ілля Юрійович⟧"),
    ("hi", "PERSON", "श्री ⟦मोहन वर्मा⟧ ने कहा"),
    ("bn", "PERSON", "নাম: ⟦রফিক হাসান⟧, ঢাকা"),
    ("zh", "PERSON", "请转告给⟦周建国⟧先生"),
    ("fa", "PERSON", "آقای ⟦رضا کریمی⟧ را دیدم"),
    ("pl", "ADDRESS", "Mieszkam przy ⟦ul. Jana Pawła II 12/4, 31-864 Kraków⟧ od roku."),
    ("en", "ADDRESS", "Ship to ⟦48 N Maple Ave, Apt 2B, Fort Wayne, IN 46802⟧ please."),
    ("de", "ADDRESS", "Ich wohne in der ⟦Lindenstraße 4a, 60311 Frankfurt am Main⟧."),
    ("fr", "ADDRESS", "J'habite au ⟦12 bis rue de l'Église, 69003 Lyon⟧."),
    ("es", "ADDRESS", "Vivo en ⟦Calle de Alcalá, 45, 3.º B, 28014 Madrid⟧."),
    ("it", "ADDRESS", "Abito in ⟦via dei Mille 8, 40121 Bologna (BO)⟧."),
    ("pt", "ADDRESS", "Moro na ⟦Rua das Flores, n.º 7, 2.º Esq., 4050-265 Porto⟧."),
    ("nl", "ADDRESS", "Ik woon op ⟦Kerkstraat 9, 3511 AB Utrecht⟧."),
    ("sv", "ADDRESS", "Jag bor på ⟦Björkvägen 3, 752 37 Uppsala⟧."),
    ("da", "ADDRESS", "Jeg bor på ⟦Søndergade 5, 2. tv., 8000 Aarhus C⟧."),
    ("uk", "ADDRESS", "Живу: ⟦м. Львів, вул. Івана Франка, буд. 5, кв. 7⟧."),
    ("hi", "ADDRESS", "पता ⟦मकान नं. 12, गांधी नगर, जयपुर - 302015⟧ है"),
    ("bn", "ADDRESS", "ঠিকানা ⟦বাড়ি ১২, রোড ৫, ধানমন্ডি, ঢাকা-১২০৫⟧।"),
    ("zh", "ADDRESS", "我住在⟦浙江省杭州市西湖区文三路18号2单元301室⟧附近"),
    ("fa", "ADDRESS", "نشانی: ⟦تهران، خیابان آزادی، کوچه یاس، پلاک ۱۲، واحد ۳⟧."),
]


@pytest.mark.parametrize(("language", "entity", "marked"), IDENTIFIERS + OTHERS)
def test_finds_the_value_and_nothing_else(language, entity, marked):
    text, value = split(marked)
    assert find(text, language) == [(entity, value)]


@pytest.mark.parametrize(("language", "entity", "marked"), IDENTIFIERS + OTHERS)
def test_offsets_survive_emoji_crlf_decomposition_and_no_break_spaces(language, entity, marked):
    text, value = split(unicodedata.normalize("NFD", "👩‍💻 ﬁ\r\n" + marked.replace(" ", "\u00a0")))
    assert find(text, language) == [(entity, value)]


@pytest.mark.parametrize(("language", "entity", "marked"), [one for one in IDENTIFIERS if one[1] != "US_SSN"])
def test_a_wrong_digit_is_rejected_even_when_bare(language, entity, marked):
    text, value = split(marked)
    last = max(index for index, character in enumerate(value) if character.isdigit())
    wrong = f"{value[:last]}{(int(value[last]) + 1) % 10}{value[last + 1 :]}"
    assert (entity, wrong) not in find(text.replace(value, wrong), language, bare=True)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("pl", "Zamówienie 44051401359 wysłano 12.03.2024 za 601 234 567,00 zł."),
        ("pl", "KRS 8567346215, kod 5901234123457."),
        ("pl", "Numer klienta: 601234567"),
        ("en", "At 2024-03-12 10:15:30 version 1.2.3.4 of std::vector shipped."),
        ("en", "commit 3f44051401359a4111111111111111bc0de9a7f21"),
        ("en", "id 550e8400-e29b-41d4-a716-446655440000 in getUserAccountById2Async"),
        ("en", "Reset your password: follow the link. The token expired on 2024-03-12."),
        ("da", "Ordrenummer 211062-5629"),
        ("en", "Key points -General remarks"),
        ("zh", "订单号13812345678已发货"),
        ("pl", "Jan Kowalski przyszedł."),
        ("pl", ""),
    ],
)
def test_leaves_the_rest_alone(language, text):
    assert find(text, language) == []


def test_a_weak_checksum_needs_a_word_unless_bare():
    assert find("Proszę sprawdzić 8567346215.") == []
    assert find("Proszę sprawdzić 8567346215.", bare=True) == [("NIP", "8567346215")]
    assert find("KRS 8567346215", bare=True) == [("NIP", "8567346215")]


def test_bare_does_not_admit_a_number_that_has_no_checksum():
    assert find("৫৯৭৩৮৪১২০৬১২৩", "bn", bare=True) == []


def test_a_word_reaches_along_a_list_but_not_past_a_new_subject():
    assert find("NIP: 5262605735, 8567346215") == [("NIP", "5262605735"), ("NIP", "8567346215")]
    assert find("NIP: 5262605735, faktura 8567346215") == [("NIP", "5262605735")]
    assert find("NIP do faktury: 8567346215") == [("NIP", "8567346215")]


def test_values_side_by_side():
    assert find("44051401359 02211307589") == [("PESEL", "44051401359"), ("PESEL", "02211307589")]
    assert find("tel. 601 234 567 602 345 678") == [("PHONE", "601 234 567"), ("PHONE", "602 345 678")]


@pytest.mark.parametrize("text", ["NIP8567346215", "customerNip=8567346215", '{"firma_nip":"8567346215"}'])
def test_a_word_counts_inside_code(text):
    assert find(text) == [("NIP", "8567346215")]


@pytest.mark.parametrize("value", ["440514\u200b01359", "440514\n01359", "440514‑01359", "٤٤٠٥١٤٠١٣٥٩"])
def test_any_separator_and_digit_script(value):
    assert find(f"PESEL {value}.") == [("PESEL", value)]


def test_an_unknown_language_gets_the_common_rules_and_a_note():
    detector = rules.load(Spec("rules"))
    assert "no table for fi" in detector.prepare("fi").notes[0]
    assert detector.prepare("pl").notes == ()
    assert find("Tili FI21 1234 5600 0007 85, +358 41 2345678, 44051401359", "fi") == [
        ("BANK_ACCOUNT", "FI21 1234 5600 0007 85"),
        ("PHONE", "+358 41 2345678"),
    ]


def test_versions_name_only_options_that_were_changed():
    assert set(rules.load(Spec("rules")).prepare("pl").versions) == {
        "pytest-piiguard",
        "python-stdnum",
        "phonenumbers",
    }
    assert rules.load(Spec("rules", options={"bare": True})).prepare("pl").versions["bare"] == "true"


def test_wrong_options_and_devices_are_errors():
    with pytest.raises(ConfigError, match="did you mean 'bare'"):
        rules.load(Spec("rules", options={"bar": True}))
    with pytest.raises(ConfigError, match="cuda"):
        registry.load(Spec("rules", device="cuda"))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_table_is_complete(language):
    table, common = tables_for(language)
    assert {one.entity for one in table.identifiers} <= {*table.cues, *common.cues} <= set(GROUP_OF)
    assert all((table.region, table.lookalikes, table.titles, table.labels, table.addresses))


PIECES = [piece for _, _, marked in IDENTIFIERS + OTHERS for piece in split(marked)[0].split()]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from([*PIECES, " ", " "]) | st.text(max_size=3)), st.sampled_from(sorted(LANGUAGES))
)
def test_spans_lie_inside_any_text(pieces, language):
    text = "".join(pieces)
    (found,) = rules.load(Spec("rules", options={"bare": True})).detect_batch([text], language)
    assert all(0 <= one.start < one.end <= len(text) and one.label in GROUP_OF for one in found)
