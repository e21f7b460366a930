"""Are generated names as hard as real ones? python -m benchmarks.names DATA [--detector spacy|opf|NAME]

It prints the statistics of the names in each version of `core` and in real text, and with --detector how many
are masked. Only documents that hold a name are run.
"""

import argparse
import time
from pathlib import Path
from random import Random
from statistics import mean

from pytest_piiguard import PiiDetector
from pytest_piiguard.config.settings import CorpusTable
from pytest_piiguard.corpus.sources import open_corpus
from pytest_piiguard.model import Prediction
from pytest_piiguard.scoring.scorer import score
from pytest_piiguard.text.folding import words_in

REAL = {
    "pl": "kpwr/kpwr-ner-n82-test.iob",
    "de": "uner/German-PUD/de_pud-ud-test.iob2",
    "en": "uner/English-EWT/en_ewt-ud-test.iob2",
    "da": "uner/Danish-DDT/da_ddt-ud-test.iob2",
}
SPACY = {"pl": "pl_core_news_md", "de": "de_core_news_md", "en": "en_core_web_lg", "da": "da_core_news_md"}


def read(name, folder, language):
    return open_corpus(CorpusTable(name), folder, language=language).documents(language)


def names_in(document):
    return [document.text[span.start : span.end] for span in document.spans if span.entity == "PERSON"]


def ordinary_words(documents):
    """Those that occur outside any labelled value."""
    words = set()
    for document in documents:
        characters = list(document.text)
        for span in document.spans:
            characters[span.start : span.end] = " " * (span.end - span.start)
        words.update(word.lower() for word in words_in("".join(characters)) if len(word) > 2)
    return words


def statistics(documents, ordinary):
    names = [name for document in documents for name in names_in(document)]
    words = " ".join(names).split()
    shares = [
        len([name for name in names if " " not in name]) / len(names),
        len(list(filter(str.islower, names))) / len(names),
        len(list(filter(str.isupper, names))) / len(names),
        len([word for word in words if word.lower() in ordinary]) / len(words),
        len(set(words)) / len(words),
    ]
    return [str(len(names)), *(f"{share:.2f}" for share in shares), frequency(words, documents[0].language)]


def frequency(words, language):
    try:
        from wordfreq import zipf_frequency
    except ImportError:
        return ""
    return f"{mean(zipf_frequency(word, language) for word in words if len(word) > 2):.1f}"


def predictor(name, language):
    """`spacy` is the bare model with its label for persons, and `spacy-all` with every label."""
    if name not in ("spacy", "spacy-all"):
        detector = PiiDetector(name, device="cpu").load([language])
        detector.prepare(language)
        return lambda texts: detector.detect_batch(texts, language)
    import spacy

    model = spacy.load(SPACY[language], enable=["tok2vec", "ner"])

    def predict(texts):
        for document in model.pipe(texts):
            found = [
                one for one in document.ents if name == "spacy-all" or one.label_.lower().startswith("per")
            ]
            yield [Prediction(one.start_char, one.end_char, one.label_) for one in found]

    return predict


def masked(predict, documents, sample):
    documents = Random(1).sample(documents, min(sample or len(documents), len(documents)))
    counts = score(documents, list(predict([one.text for one in documents]))).cells["PERSON"].counts
    return f"{counts['masked'] / counts['gold']:.3f} ({counts['masked']}/{counts['gold']})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--detector")
    parser.add_argument("--lang", default="pl,de,en")
    parser.add_argument("--corpora", default="core@1,core@2,real")
    parser.add_argument("--sample", type=int, help="documents of each corpus; default: all")
    options = parser.parse_args()
    print("Language, corpus, names, one word, lower case, capitals, ordinary, distinct, frequency, masked")
    for language in options.lang.split(","):
        predict = options.detector and predictor(options.detector, language)
        real = read(REAL[language], options.data, language)
        ordinary = ordinary_words(real)
        for name in options.corpora.split(","):
            documents = real if name == "real" else read(name, options.data, language)
            documents = list(filter(names_in, documents))
            recall = masked(predict, documents, options.sample) if predict else ""
            print(
                "|", " | ".join([language, name, *statistics(documents, ordinary), recall]), "|", flush=True
            )
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
