"""Privacy Filter's speed and memory, beside the stock pipeline and the machine's best float32 product.

python benchmarks/opf.py [speed] [length] [profile] [exact] [repeat] [host] [onnx] [--device cpu]

Every measurement has a process of its own, so that peak memory is its own too.
"""

import argparse
import os
import resource
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from multiprocessing import get_context
from statistics import median
from typing import NamedTuple

import numpy as np
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer, Tokenizer

from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.detectors import opf
from pytest_piiguard.detectors.base import Spec
from pytest_piiguard.detectors.devices import resolve_device
from pytest_piiguard.detectors.neural.checkpoint import find_checkpoint
from pytest_piiguard.detectors.neural.products import has_onednn, onednn_product
from pytest_piiguard.errors import DetectorError


class Stock(NamedTuple):
    batch_size: int
    dtype: str = "float32"
    experts: str = "eager"

    def __str__(self):
        return f"stock, {self.dtype}, {self.experts} experts, batch {self.batch_size}"


CPU_STOCK = [Stock(1), Stock(32), Stock(64), Stock(64, experts="grouped_mm"), Stock(32, "bfloat16")]
ONNX = Stock(1, experts="ONNX Runtime's")
GPU_STOCK = [
    Stock(1),
    *(Stock(size, experts=experts) for size in (64, 256, 1024) for experts in ("eager", "grouped_mm")),
    Stock(256, "bfloat16", "grouped_mm"),
]
OF_THE_TOKENIZER = {"vocab_size": 1200, "pad_token_id": 0, "eos_token_id": 0}
SMALL = {
    **OF_THE_TOKENIZER, "hidden_size": 32, "intermediate_size": 32,
    "head_dim": 8, "num_attention_heads": 2, "num_hidden_layers": 2, "num_local_experts": 8,
}  # fmt: skip


class Figures(NamedTuple):
    tokens: int
    seconds: float
    matmul: float
    """FLOP/s, measured just before and just after."""
    peak_bytes: int


def alone(function, *arguments):
    context = get_context("forkserver")
    context.set_forkserver_preload(["transformers.pipelines"])  # or each process spends seconds on imports
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(function, *arguments).result()


def save_random_weights(folder, texts, sizes, like):
    """Saves a model of the true size, but for `sizes`. `like` is an archive of the real config and tokenizer.

    Without it, a small tokenizer gives the corpus about as many tokens as the real vocabulary would.
    """
    if like:
        shutil.unpack_archive(like, folder)
        sizes = {name: size for name, size in sizes.items() if name not in OF_THE_TOKENIZER}
        config = transformers.OpenAIPrivacyFilterConfig.from_pretrained(folder, **sizes)
    else:
        tokenizer = ByteLevelBPETokenizer()
        tokenizer.train_from_iterator(texts, vocab_size=1200, special_tokens=["<pad>"], show_progress=False)
        backend = Tokenizer.from_str(tokenizer.to_str())
        wrapper = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>")
        wrapper.save_pretrained(folder)
        config = transformers.OpenAIPrivacyFilterConfig(**sizes)
    torch.manual_seed(0)
    model = transformers.AutoModelForTokenClassification.from_config(config, dtype=torch.bfloat16)
    model.get_input_embeddings().weight.data *= 50  # so that the token, not its context, picks the experts
    model.score.bias.data[0] += 2.7 * config.initializer_range * config.hidden_size**0.5  # mostly O
    model.save_pretrained(folder)


def flop_per_token(config):
    """Of the weights' products alone: attention's own products count as overhead."""
    attention = 2 * (config.num_attention_heads + config.num_key_value_heads) * config.head_dim
    experts = 3 * config.intermediate_size * config.num_experts_per_tok + config.num_local_experts
    return 2 * config.hidden_size * (attention + experts) * config.num_hidden_layers


def seconds_for(work, options):
    """One CPU thread is timed by CPU time, which other processes disturb less."""
    clock = time.process_time if (options.device, options.threads) == ("cpu", 1) else time.perf_counter
    started = clock()
    work()
    if options.device != "cpu":
        torch.accelerator.synchronize(options.device)
    return clock() - started


def matmul_rate(options):
    """Of the best float32 product that torch has on this device, at the better of two shapes."""
    on_cpu = options.device == "cpu"
    size = 256 if options.small else 2048 if on_cpu else 8192
    products = [torch.nn.functional.linear, *([onednn_product] if on_cpu and has_onednn() else [])]
    rates = []
    for rows, inputs, outputs in ((size, size, size), (size // 2, 640, 1280)):
        left = torch.randn(rows, inputs, device=options.device)
        right = torch.randn(inputs, outputs, device=options.device).T
        for product in products:
            work = partial(product, left, right, None)
            rates.append(2 * rows * inputs * outputs / min(seconds_for(work, options) for _ in range(7)))
    return max(rates)


def load_ours(options, device=None):
    detector = opf.load(
        Spec("opf", options.folder, {"dtype": options.dtype}, device=device or options.device)
    )
    size = detector.batch_size
    return lambda texts: [
        spans
        for first in range(0, len(texts), size)
        for spans in detector.detect_batch(texts[first:][:size], "")
    ]


def load_stock(options, stock):
    pipeline = transformers.pipeline(
        "token-classification",
        options.folder,
        device=options.device,
        dtype=stock.dtype,
        aggregation_strategy="simple",
        model_kwargs={"experts_implementation": stock.experts},
    )
    return lambda texts: pipeline(texts, batch_size=stock.batch_size)


def export_to_onnx(options):
    """Exports the model in float32. Only transformers' batched experts can be exported."""
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        options.folder, dtype=torch.float32, experts_implementation="batched_mm"
    )
    shapes = ({1: torch.export.Dim("tokens", max=4096)},)
    ids = torch.randint(1, 999, (1, 40))
    torch.onnx.export(model, (ids,), options.exported, dynamo=True, dynamic_shapes=shapes, verbose=False)


def load_onnx(options):
    """Gives only the logits, one text at a time, since each token gets a copy of its experts' weights."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = options.threads
    session = onnxruntime.InferenceSession(options.exported, settings)
    tokenizer = Tokenizer.from_file(f"{options.folder}/tokenizer.json")
    return lambda texts: [
        session.run(None, {"input_ids": [one.ids]}) for one in tokenizer.encode_batch(texts)
    ]


def peak_bytes(usage):
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def count_tokens(options, texts):
    return sum(map(len, Tokenizer.from_file(f"{options.folder}/tokenizer.json").encode_batch(texts)))


def measure(options, texts, stock=None):
    torch.set_num_threads(options.threads)
    tokenizer = Tokenizer.from_file(f"{options.folder}/tokenizer.json")
    counts = {text: len(tokenizer.encode(text)) for text in texts}
    detect = (
        load_onnx(options) if stock == ONNX else load_stock(options, stock) if stock else load_ours(options)
    )
    detect([text[:300] for text in texts[: min(16, 4 * stock.batch_size) if stock else 16]])
    if stock:
        texts = sorted(texts, key=counts.get)  # spares it most of its padding
    before = matmul_rate(options)
    if cuda := options.device.startswith("cuda"):
        torch.cuda.reset_peak_memory_stats(options.device)
    seconds = seconds_for(lambda: detect(texts), options)
    resident = peak_bytes(resource.getrusage(resource.RUSAGE_SELF))
    peak = torch.cuda.max_memory_allocated(options.device) if cuda else resident
    figures = Figures(sum(map(counts.get, texts)), seconds, (before + matmul_rate(options)) / 2, peak)
    print(f"  {stock or 'piiguard'}: {figures.tokens} tokens in {seconds:.1f} s", file=sys.stderr)
    return figures


def compare(options, contenders):
    """Runs the contenders in turn, round after round, and returns each one's median tokens/s."""
    rounds = [
        {name: alone(measure, options, *arguments) for name, arguments in contenders.items()}
        for _ in range(options.rounds)
    ]
    flop = flop_per_token(transformers.AutoConfig.from_pretrained(options.folder))
    print(f"\n{'':48} tokens  tokens/s      (range)  matmul GFLOP/s  share  peak GB")
    speeds = {}
    for name in contenders:
        runs = [one[name] for one in rounds]
        rates = [run.tokens / run.seconds for run in runs]
        share = median(rate * flop / run.matmul for rate, run in zip(rates, runs, strict=True))
        speeds[name] = median(rates)
        print(
            f"{name!s:47}{runs[0].tokens:8}{speeds[name]:10.0f}{f'({min(rates):.0f}-{max(rates):.0f})':>13}"
            f"{median(run.matmul for run in runs) / 1e9:16.0f}{share:7.2f}"
            f"{max(run.peak_bytes for run in runs) / 1e9:9.1f}"
        )
    print(f"load average {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores", flush=True)
    return speeds


def speed(options, texts):
    settings = CPU_STOCK if options.device == "cpu" else GPU_STOCK
    # One at a time, the rate does not depend on the number of documents, so an eighth of them will do.
    stock = {one: (texts[::8] if one.batch_size == 1 else texts, one) for one in settings}
    speeds = compare(options, {"piiguard": (texts,), **stock})
    best = max(settings, key=speeds.get)
    for one in (settings[0], best):
        print(f"piiguard is {speeds['piiguard'] / speeds[one]:.2f} times {one}")


def onnx(options, texts):
    """Beside ONNX Runtime on a CPU. This needs the packages onnxruntime and onnxscript, and 6 GB of disk."""
    with tempfile.TemporaryDirectory() as folder:
        options.exported = f"{folder}/model.onnx"
        alone(export_to_onnx, options)
        ours, theirs = compare(options, {"piiguard": (texts,), ONNX: (texts[::16], ONNX)}).values()
    print(f"piiguard is {ours / theirs:.1f} times ONNX Runtime")


def profile(options, texts):
    """Our path alone, round after round, and then where its CPU time goes."""
    compare(options, {"piiguard": (texts,)})
    torch.set_num_threads(options.threads)
    detect = load_ours(options)
    detect(texts[:16])
    with torch.profiler.profile() as profiled:
        seconds = seconds_for(lambda: detect(texts), options)
    for event in sorted(profiled.key_averages(), key=lambda one: -one.self_cpu_time_total)[:10]:
        print(f"{event.key:28}{event.self_cpu_time_total / 1e6 / seconds:6.1%}")


def long_text(options, texts, tokens):
    tokenizer = Tokenizer.from_file(f"{options.folder}/tokenizer.json")
    enough = "\n".join(islice(cycle(texts), tokens // 4))
    return enough[: tokenizer.encode(enough).offsets[tokens][0]]


def length(options, texts):
    text = long_text(options, texts, options.long_tokens // 10)
    short, long = compare(options, {"one text": ([text],), "ten times as long": ([text * 10],)}).values()
    print(f"ten times the text takes {10 * short / long:.1f} times as long")


def exact(options, texts):
    """Against transformers' float32 forward pass on the CPU, over each whole text alone."""
    torch.set_num_threads(options.threads)
    settings = {"dtype": options.dtype, "batch_tokens": 3072}  # the smallest window
    detector = opf.load(Spec("opf", options.folder, settings, device=options.device))
    stock = transformers.AutoModelForTokenClassification.from_pretrained(options.folder, dtype=torch.float32)
    cases = {"documents": texts[:256], "one text in two windows": [long_text(options, texts, 3300)]}
    for name, batch in cases.items():
        encodings = detector.tokenizer.encode_batch(batch, add_special_tokens=False)
        with torch.inference_mode():
            theirs = [stock(torch.tensor([one.ids])).logits[0] for one in encodings]
        ours = map(torch.from_numpy, detector.network.logits([one.ids for one in encodings]))
        errors = (torch.cat(list(ours)) - torch.cat(theirs)).abs().amax(1)
        expected = detector.decoder(batch, encodings, [one.log_softmax(1).numpy() for one in theirs])
        pairs = zip(detector.detect_batch(batch, ""), expected, strict=True)
        print(
            f"{name}: logits differ by at most {errors.max():.1e}, and by over 1e-4 at "
            f"{(errors > 1e-4).sum()} of {len(errors)} tokens; {sum(map(len, expected))} spans, "
            f"{sum(len(set(here) ^ set(there)) for here, there in pairs)} on one side only"
        )


def repeat(options, texts):
    torch.set_num_threads(options.threads)
    detect = load_ours(options)
    runs = [detect(texts) for _ in range(10)]
    print(f"\n{runs.count(runs[0])} of 10 runs give the first run's {sum(map(len, runs[0]))} spans")
    if options.device != "cpu":
        pairs = zip(runs[0], load_ours(options, "cpu")(texts), strict=True)
        print(f"{sum(len(set(here) ^ set(there)) for here, there in pairs)} spans are on one device only")


def host(options, texts):
    """All but the model: tokenizer, Viterbi and spans. No device can go faster than this."""
    detector = opf.load(Spec("opf", options.folder, device="cpu"))
    random = np.random.default_rng(0)
    classes = detector.network.model.config.num_labels
    logits = random.normal(size=(1 << 18, classes)).astype(np.float32)
    logits[:, 0] += 4  # mostly O, as in real text
    detector.network.logits = lambda documents: [logits[: len(tokens)] for tokens in documents]
    for name, batch in {"documents": texts, "the same as one text": ["\n".join(texts[:1000])]}.items():
        tokens = sum(map(len, detector.tokenizer.encode_batch(batch)))
        work = partial(detector.detect_batch, batch, "")
        seconds = median(seconds_for(work, options) for _ in range(5))
        print(f"without the model, {name}: {tokens / seconds:.0f} tokens/s")


def parser_for(description, about_parts):
    """With the options that `opf_gate` has too."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help=about_parts)
    parser.add_argument("--model", default=opf.MODEL, help="an id or a folder")
    parser.add_argument("--random-weights", action="store_true", help="also used if the model cannot be had")
    parser.add_argument("--like", help="for random weights: an archive of the real config and tokenizer")
    parser.add_argument("--small", action="store_true", help="rehearse with tiny random weights")
    parser.add_argument("--device", default="auto", type=resolve_device)
    parser.add_argument("--threads", default=torch.get_num_threads(), type=int)
    parser.add_argument("--lang", default="pl")
    parser.add_argument("--rounds", default=1, type=int, help="how often to repeat each measurement")
    return parser


def parse(parser, parts):
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    os.environ.update(HF_HUB_DISABLE_PROGRESS_BARS="1", TRANSFORMERS_VERBOSITY="error")
    options.random_weights |= options.small
    if os.path.isdir(options.model):
        options.model = os.path.abspath(options.model)
    return options


def core_texts(options):
    return [document.text for document in open_frozen("core@1").documents(options.lang)]


@contextmanager
def weights(options):
    """Sets `options.folder` to the model's, or to one with random weights."""
    with tempfile.TemporaryDirectory() as options.folder:
        if not options.random_weights:
            try:
                options.folder = str(find_checkpoint(Spec("opf"), options.model, None).folder)
            except DetectorError as error:
                print(str(error).partition("\n")[0])
                options.random_weights = True
        name = options.model
        if options.random_weights:
            sizes = SMALL if options.small else {}
            alone(save_random_weights, options.folder, core_texts(options), sizes, options.like)
            name = "tiny random weights" if options.small else "random weights"
        print(
            f"{name} on {options.device}, {options.threads} threads; "
            f"torch {torch.__version__}, transformers {transformers.__version__}"
        )
        yield


def main():
    parts = {part.__name__: part for part in (speed, length, profile, exact, repeat, host, onnx)}
    parser = parser_for(__doc__, "default: speed and length, and on a GPU all but onnx")
    parser.add_argument("--dtype", default="float32", choices=["float32", "bfloat16"])
    parser.add_argument("--documents", type=int, help="default: 256 on a CPU, 4096 on a GPU")
    parser.add_argument("--long-tokens", default=128_000, type=int)
    options = parse(parser, parts)

    on_cpu = options.device == "cpu"
    if options.small:
        options.documents, options.long_tokens = 32, 4000
    corpus = core_texts(options)
    count = options.documents or (256 if on_cpu else 4096)
    texts = list(islice(cycle(corpus[:: max(1, len(corpus) // count)]), count))
    with weights(options):
        print(f"{options.dtype}; {count} documents of core@1 in {options.lang}")
        for name in options.parts or (["speed", "length"] if on_cpu else list(parts)[:-1]):
            parts[name](options, texts)


if __name__ == "__main__":
    main()
