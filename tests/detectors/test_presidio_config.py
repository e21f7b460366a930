import pytest
import yaml

from pytest_piiguard.detectors import presidio
from pytest_piiguard.detectors.base import Spec
from pytest_piiguard.errors import ConfigError, DetectorError

from .test_presidio import find, no_network  # noqa: F401

YAML = """\
supported_languages: [pl, de]
nlp_configuration:
  nlp_engine_name: spacy
  models:
    - {lang_code: pl, model_name: PIPELINE}
    - {lang_code: de, model_name: de_absent_model}
recognizer_registry:
  global_regex_flags: 26
  recognizers:
    - {name: EmailRecognizer, type: predefined}
    - name: Badge
      type: custom
      supported_languages: [{language: pl}]
      supported_entity: ID
      patterns: [{name: badge, regex: 'Ż-\\d{4}', score: 0.3}]
"""
TEXT = "Ż-1234, ola@example.org, PESEL 44051401359"
EMAIL, BADGE = ("EMAIL_ADDRESS", "ola@example.org"), ("ID", "Ż-1234")


@pytest.fixture
def load(tmp_path):
    import spacy

    spacy.blank("pl").to_disk(tmp_path / "pipeline")

    def load(source, languages=("pl",), **options):
        if isinstance(source, str):
            source = source.replace("PIPELINE", str(tmp_path / "pipeline")).encode()
        if source is not None:
            (tmp_path / "analyzer.yaml").write_bytes(source)
        options.setdefault("config", "analyzer.yaml")
        return presidio.load(Spec("presidio", options=options, languages=languages, folder=tmp_path))

    return load


def test_only_the_users_recognizers_run(load):
    assert find(load(YAML), TEXT, "pl") == {EMAIL}


@pytest.fixture
def three_files(tmp_path):
    whole = yaml.safe_load(YAML.replace("PIPELINE", str(tmp_path / "pipeline")))
    languages = {"supported_languages": whole["supported_languages"]}
    (tmp_path / "main.yaml").write_text(yaml.safe_dump(languages | {"default_score_threshold": 0.2}))
    (tmp_path / "nlp.yaml").write_text(yaml.safe_dump(whole["nlp_configuration"]))
    (tmp_path / "recognizers.yaml").write_text(yaml.safe_dump(languages | whole["recognizer_registry"]))


@pytest.mark.usefixtures("three_files")
def test_presidios_three_files_in_any_order_or_only_some(load):
    assert find(load(None, config=["recognizers.yaml", "main.yaml", "nlp.yaml"]), TEXT, "pl") == {
        EMAIL,
        BADGE,
    }
    assert find(load(None, config=["nlp.yaml", "recognizers.yaml"]), TEXT, "pl") == {EMAIL}
    assert ("PL_PESEL", "44051401359") in find(load(None, config="nlp.yaml"), TEXT, "pl")
    with pytest.raises(ConfigError, match=r"nlp.yaml:1: nlp_configuration: is also set in .*analyzer.yaml:2"):
        load(YAML, config=["analyzer.yaml", "nlp.yaml"])


def test_the_files_threshold_holds_unless_the_option_is_given(load):
    source = YAML + "default_score_threshold: 0.2\n"
    assert find(load(source), TEXT, "pl") == {EMAIL, BADGE}
    assert load(source).prepare("pl").versions["threshold"] == "0.2"
    assert find(load(source, threshold=0.4), TEXT, "pl") == {EMAIL}


def test_checksums_keep_the_users_own_recognizers(load):
    found = find(load(YAML, checksums=True, threshold=0.2), TEXT, "pl")
    assert found >= {BADGE, ("PESEL", "44051401359")}


def test_versions_follow_the_settings_and_not_the_comments(load):
    first, commented, changed = (
        load(source).prepare("pl").versions["config"]
        for source in (YAML, "# ours\n" + YAML, YAML.replace("0.3", "0.5"))
    )
    assert first == commented != changed


def test_a_missing_model_is_not_downloaded(load):
    with pytest.raises(DetectorError, match=r"(?s)spacy download de_absent_model.*--piiguard-lang=pl$"):
        load(YAML, ("pl", "de"))


def test_a_recognizers_model_is_not_downloaded(load):
    recognizer = "    - {name: HuggingFaceNerRecognizer, type: predefined, model_name: absent/model}\n"
    with pytest.raises(ConfigError, match="Presidio cannot build"):
        load(YAML + recognizer).prepare("pl")


def test_what_presidio_rejects_names_the_file(load):
    with pytest.raises(ConfigError, match=r"(?s)analyzer.yaml: Presidio cannot build.*EmialRecognizer"):
        load(YAML.replace("EmailRec", "EmialRec")).prepare("pl")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, r"analyzer.yaml: No such file"),
        ("", r"analyzer.yaml:1: must be a mapping"),
        (YAML.replace("  models:", "\tmodels:"), r"analyzer.yaml:4: not valid YAML"),
        ("# a\n# ż".encode("cp1250"), r"analyzer.yaml:2: .* UTF-8"),
        (YAML.replace("_registry", "_registy"), r"analyzer.yaml:7: .*did you mean 'recognizer_registry'"),
        (YAML + "default_score_threshold: high", r"analyzer.yaml:16: .*must be a number"),
        (YAML.replace("[pl, de]", "[de]"), r"analyzer.yaml:1: .*has no pl.*--piiguard-lang=de"),
        (YAML.replace("lang_code: pl", "lang_code: es"), r"analyzer.yaml:2: .*has no pl"),
        (YAML.replace("model_name", "model"), r"analyzer.yaml:2: .*lang_code and model_name"),
        (YAML.replace("PIPELINE", "blank"), r"analyzer.yaml:2: .*no model 'blank'"),
        (YAML.replace("spacy", "stanza"), r"analyzer.yaml:2: .*module:attribute"),
    ],
    ids=range(11),
)
def test_a_mistake_is_an_error_with_its_line(load, source, message):
    with pytest.raises(ConfigError, match=message):
        load(source)
