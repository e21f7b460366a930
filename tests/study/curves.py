"""A corpus that a tiny encoder can learn in a second, and a way to run the command."""

import random
import string

from pytest_piiguard.cli import main

from ..support.project import document

_WORDS = "please send call the my your new old order file note desk today soon again about with for".split()  # noqa: SIM905


def rows(count, seed=0, language="pl"):
    """Each has a sentence of its own, with a PESEL of digits and a name in capitals."""
    rng, made = random.Random(seed), []
    for number in range(count):
        pesel, name = "".join(rng.choices(string.digits, k=6)), "".join(rng.choices("QXZ", k=5))
        words = [*rng.sample(_WORDS, 6), pesel]
        rng.shuffle(words)
        text = " ".join([*words, "from", name, rng.choice(_WORDS)])
        made.append(
            document(f"s{seed}-{number}", text, (pesel, "PESEL"), (name, "PERSON"), language=language)
        )
    return made


def save_encoder(folder, labels=None):
    """A random BERT: with a token classifier's head if there are `labels`."""
    import torch
    import transformers

    letters = string.ascii_letters + string.digits
    tokens = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *_WORDS,
        "from",
        *letters,
        *(f"##{one}" for one in letters),
    ]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.BertConfig(
        vocab_size=len(tokens), max_position_embeddings=32, num_labels=labels or 2, **sizes
    )
    model = (transformers.BertForTokenClassification if labels else transformers.BertForMaskedLM)(config)
    if labels:
        model.classifier.bias.data.fill_(7)
    model.save_pretrained(folder)
    return folder


def command(capsys, *arguments):
    """The exit status, standard output and standard error."""
    capsys.readouterr()
    try:
        status = main(list(map(str, arguments)))
    except SystemExit as exit:
        status = exit.code
    return status, *capsys.readouterr()
