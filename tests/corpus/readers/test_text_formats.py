"""CoNLL, brat and inline marks."""

import pytest

from .support import notes, read, refusal, save, values

NORA = [[("Nora", "PERSON")]]


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("-DOCSTART- -X- -X- O\n\nNora NNP B-NP I-PER\nleft VBD B-VP O\n", "Nora left"),
        ("-DOCSTART- -X- O\nNora -X- _ B-PER\nleft -X- _ O\n", "Nora left"),
        ("\n# id 5239\tdomain=en\nNora _ _ B-Artist\nleft _ _ O\n", "Nora left"),
        ("# text = Nora, left\n1\tNora\tB-PER\t-\tkim\n2\t,\tO\t-\t-\n3\tleft\tO\t-\t-\n", "Nora, left"),
        ("#\u00a0text\u00a0=\u00a0Nora, left\nNora\tB-PER\n,\tO\nleft\tO\n", "Nora, left"),
        ("-DOCSTART FILE a\n#\t#\tinterp\tO\nNora\tNora\tsubst\tB-nam_liv_person\n", "# Nora"),
        ("# a comment\nNora\tB-PER\n5 000\tO\n", "Nora 5 000"),
        ("token\ttag\nNora\tS-PER\ntext\tO\n", "Nora text"),
        ("我 O\n是 O\nNora B-PER\n啊 O\n", "我是 Nora 啊"),
        ("Nora B-PER\nand O\nalso O\n川端 O\n康成 O\n", "Nora and also 川端 康成"),
    ],
)
def test_conll_families(tmp_path, text, sentence):
    path = save(tmp_path / "c", text)
    assert ([one.text for one in read(path)], values(path)) == ([sentence], NORA)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Omar NNP B-NP B_PER", "column 4 is not a tag"),
        ("Omar B-PER", "2 columns, where the other lines have 4"),
    ],
)
def test_a_bad_conll_line(tmp_path, line, message):
    path = save(tmp_path / "c", f"Nora NNP B-NP B-PER\nleft VBD B-VP O\n\nSo RB O O\n{line}\n")
    assert f"c:5: {message}" in refusal(path)
    assert values(path, skip_bad_rows=True) == NORA


def conllu(text, *words):
    lines = ["\t".join([id, form, *"_" * 7, last]) for id, form, last in map(str.split, words)]
    return "\n".join([f"# text = {text}", *lines, ""])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Nora, hi", ["1 Nora SpaceAfter=No|name=B-PER", "2 , name=O", "3 hi name=O"]),
        ("Nora, hi", ["1 Nora NER=S-PER|SpaceAfter=No", "2 , _", "2.1 said _", "3 hi Lang=en"]),
        ("Nora's", ["1-2 Nora's _", "1 Nora NE=B-PER", "2 's NE=O"]),
        ("zur Nora", ["1-2 zur _", "1 zu name=O", "2 der name=O", "3 Nora name=B-PER"]),
    ],
)
def test_a_tag_among_the_attributes_of_conllu(tmp_path, text, words):
    path = save(tmp_path / "c", conllu(text, *words))
    assert [one.text for one in read(path)] == [text]
    assert values(path) == values(path, columns=(2, 10)) == NORA


def test_conllu_without_tags_or_with_a_bad_one_is_refused(tmp_path):
    assert "no column holds tags" in refusal(save(tmp_path / "c", conllu("Nora", "1 Nora SpaceAfter=No")))
    bad = conllu("Hi Nora", "1 Hi name=O", "2 Nora name=PER")
    assert "c:3: column 10 is not a tag" in refusal(save(tmp_path / "c", bad))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("app.log", "2026-01-02 10:00:01 INFO Nora signed in\n"),
        ("app.log", '{"level": "info", "message": "Nora signed in"}\n'),
        ("texts.jsonl", '{"text": "Nora signed in"}\n'),
        ("users.csv", "name,city\nNora,Oslo\n"),
        ("logs/app.log", "Nora signed in\n"),
    ],
)
def test_a_file_without_labels_is_told_its_prefix(tmp_path, name, text):
    save(tmp_path / name, text)
    message = refusal(tmp_path / name.partition("/")[0])
    assert "put `unlabelled:` before its path" in message
    assert "signed in" not in message


def test_tokens_must_agree_with_the_text_line(tmp_path):
    assert "c:3: the token is not the next" in refusal(save(tmp_path / "c", "# text = a b\na\tO\nc\tO\n"))
    assert "c:2: the tokens end before" in refusal(save(tmp_path / "c", "# text = a b\na\tO\n"))


def test_two_columns_of_tags_need_a_choice(tmp_path):
    path = save(tmp_path / "c", "1\tNora\tB-PER\tO\n2\tKöln\tO\tB-LOC\n")
    assert "columns 3 and 4 both hold tags" in refusal(path)
    assert values(path, columns=(2, 3)) == NORA
    assert "each from 1 to 4" in refusal(path, columns=(2, 5))


@pytest.mark.parametrize("text", ["Send an e-mail\n", "Dear Nora,\nhow are you?\n", "\0\1\2"])
def test_text_without_labels_is_no_corpus(tmp_path, text):
    assert "c.txt:1: not a format that is known" in refusal(save(tmp_path / "c.txt", text))


def brat(folder, text, annotations, name="a"):
    save(folder / f"{name}.txt", text)
    save(folder / f"{name}.ann", annotations)
    return folder


@pytest.mark.parametrize(
    ("text", "annotations", "found"),
    [
        (
            "Hi Nora",
            "T1\tPER 3 7\tNora\nR1\tKnows Arg1:T1 Arg2:T1\n#1\tNotes T1\tok\n*\tEquiv T1 T1\n",
            ["Nora"],
        ),
        ("Hi Nora", "T1\tPER\t3\t7\tNora\r\n", ["Nora"]),
        ("Hi\r\nall\r\nNora", "T1\tPER 7 11\tNora\n", ["Nora"]),
        ("Nora B. Whit", "T1\tPER 0 4;8 12\tNora Whit\n", ["Nora", "Whit"]),
        ("Nora\nWhit Omar", "T1\tPER 0 9\tNora\nWhit\nT2\tPER 10 14\tOmar\n", ["Nora\nWhit", "Omar"]),
    ],
)
def test_brat(tmp_path, text, annotations, found):
    brat(tmp_path, text, annotations)
    for path in (tmp_path, tmp_path / "a.txt", tmp_path / "a.ann"):
        assert values(path) == [[(value, "PERSON") for value in found]]


@pytest.mark.parametrize(
    ("annotations", "message"),
    [
        ("T1\tPER 3 7\tNora\nT2\tPER 0 2\tHo\n", "a.ann:2: the span 0-2 is not on the text"),
        ("T1\tPER 3\tNora\n", "a.ann:1: a span is its id"),
        ("T1 PER 3 7 Nora\n", "a.ann:1: not a line of brat's"),
    ],
)
def test_bad_brat(tmp_path, annotations, message):
    assert message in refusal(brat(tmp_path, "Hi Nora", annotations))


def test_a_brat_folder(tmp_path):
    save(tmp_path / "A.TXT", "Hi Nora")
    save(tmp_path / "A.ANN", "T1\tPER 3 7\tNora\n")
    save(tmp_path / "b.txt", "Hi Omar")
    save(tmp_path / "annotation.conf", "[entities]")
    assert values(tmp_path) == NORA
    assert notes(tmp_path).endswith(": 1 document left out as not labelled, having no .ann file (at b.txt)")
    save(tmp_path / "c.ann", "")
    assert "there is no c.txt beside it" in refusal(tmp_path)


def test_inline_marks(tmp_path):
    (one,) = read(
        save(tmp_path / "c.txt", "Call [Nora Whitfield](PERSON) about order [40017723519](!order)\n")
    )
    assert one.text == "Call Nora Whitfield about order 40017723519"
    assert (one.spans[0][:3], one.negatives[0][:3]) == ((5, 19, "PERSON"), (32, 43, "order"))


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("[INFO] [Nora](PERSON) sent an e-mail", "[INFO] Nora sent an e-mail"),
        ("[[Nora](PERSON)] [docs](https://example.org)", "[Nora] [docs](https://example.org)"),
        (r"C:\new\\[Nora](PERSON) f\[0\](x)", r"C:\new\Nora f[0](x)"),
        ("Dear\r\n\r\n[Nora](person)\r\n---\r\n", "Dear\n\nNora"),
    ],
)
def test_what_is_text_in_an_inline_file(tmp_path, marked, text):
    path = save(tmp_path / "c.txt", marked)
    assert ([one.text for one in read(path)], values(path)) == ([text], NORA)


def test_nested_inline_marks(tmp_path):
    path = save(tmp_path / "c.txt", "[[Nora](PERSON) Street 1](ADDRESS)")
    assert values(path) == [[("Nora", "PERSON"), ("Nora Street 1", "ADDRESS")]]


@pytest.mark.parametrize(
    "slip",
    [
        "Omar](PERSON)",
        "[Omar] (PERSON)",
        "[Omar](PERSON",
        "[Omar]()",
        "[Omar] (person)",
        "[Omar](PERSON:first)",
        "[Omar](PERSON.)",
        "[Omar](!order.id)",
        "【Omar】（PERSON）",
        "(Omar)[PERSON]",
        "[Omar](A B)",
        "[PERSON](Omar)",
    ],
)
def test_a_slip_in_a_mark_is_an_error(tmp_path, slip):
    message = refusal(save(tmp_path / "c.txt", f"[Nora](PERSON)\n---\nDear\n{slip} called\n"))
    assert "c.txt:4: a mark " in message
    assert "Omar" not in message


def test_a_marked_log_line_in_json_needs_its_format_stated(tmp_path):
    path = save(tmp_path / "c.txt", '{"user": "[Nora](PERSON)"}\n')
    assert 'needs a string "text"' in refusal(path)
    assert values(path, format="inline") == NORA
