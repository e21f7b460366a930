"""Fine-tunes one token classifier with the transformers Trainer.

Gold values become BIO tags on the same words that the `hf` detector decodes, so it can run the model.
"""

import json
import math
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

# The Trainer needs accelerate, and would say so only once the model is loaded.
import accelerate  # type: ignore[import-untyped]  # noqa: F401
import torch
import transformers
from tokenizers import Tokenizer

from ...detectors.neural.checkpoint import Checkpoint, first_line
from ...detectors.neural.decoding import join_subwords
from ...detectors.neural.loading import PRIVACY_FILTER, load_config, load_tokenizer
from ...detectors.neural.network import cut_windows, longest_input
from ...errors import DetectorError, require
from ...model import Document, Span
from ...text.characters import without_surrogates
from .recipe import Labelling, Recipe

_LONGEST = 512
_SAVE_EVERY = 500
"""A checkpoint is saved after this many steps, and at the end of each epoch but the last."""

Progress = Callable[[int, int], None]
"""This is called with the number of steps done and their total."""

UNSCORED = -100
"""The loss of transformers leaves out tokens with this label."""


def fine_tune(
    base: Checkpoint,
    documents: Sequence[Document],
    labelling: Labelling,
    recipe: Recipe,
    folder: Path,
    device: str,
    progress: Progress,
) -> None:
    """Trains a model on the documents, and saves it in `folder`.

    The folder appears only when the model is whole. Until then, the Trainer's checkpoints lie beside it, and
    a later call goes on from the last one.
    """
    unfinished = folder.with_name(f"{folder.name}.unfinished")
    transformers.set_seed(recipe.seed)
    config = load_config(base)
    tokenizer, declared_length = load_tokenizer(base)
    tagger = Tagger(tokenizer, labelling, documents)
    model = _with_new_head(base, config, tagger.names)
    arguments = transformers.TrainingArguments(
        output_dir=str(unfinished),
        num_train_epochs=recipe.epochs,
        per_device_train_batch_size=recipe.batch_size,
        learning_rate=recipe.learning_rate,
        seed=recipe.seed,
        use_cpu=device == "cpu",
        train_sampling_strategy="group_by_length",
        save_steps=_SAVE_EVERY,
        save_total_limit=1,
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
        dataloader_pin_memory=False,
    )
    require("transformers", arguments, "TrainingArguments._n_gpu")
    arguments._n_gpu = min(arguments.n_gpu, 1)  # each further GPU would multiply the batch size
    padding = getattr(model.config, "pad_token_id", None) or 0
    trainer = transformers.Trainer(
        model,
        arguments,
        data_collator=lambda examples: _batch(examples, padding),
        train_dataset=list(tagger.examples(min(longest_input(model, declared_length), _LONGEST))),
        callbacks=[_ProgressCallback(progress)],
    )
    trainer.remove_callback(transformers.PrinterCallback)
    try:
        loss = trainer.train(resume_from_checkpoint=_last_checkpoint(unfinished)).training_loss
    except torch.OutOfMemoryError:
        raise DetectorError(f"out of memory on {device}; try a smaller --batch-size or --model") from None
    if not math.isfinite(loss) or not all(one.isfinite().all() for one in model.parameters()):
        raise DetectorError(f"{folder.name}: training diverged; try a lower --learning-rate")
    model.save_pretrained(unfinished / "model")
    transformers.AutoTokenizer.from_pretrained(base.folder).save_pretrained(unfinished / "model")
    (unfinished / "model").rename(folder)
    shutil.rmtree(unfinished)


def _with_new_head(base: Checkpoint, config: Any, names: Sequence[str]) -> Any:
    """Loads the encoder, with an untrained classifier for these tags on top."""
    if config.model_type == PRIVACY_FILTER:
        raise DetectorError(f"{base.name} is Privacy Filter, which has a trainer of its own; name an encoder")
    config.id2label = dict(enumerate(names))
    config.label2id = {name: number for number, name in enumerate(names)}
    try:
        model, info = transformers.AutoModelForTokenClassification.from_pretrained(
            base.folder,
            config=config,
            dtype=torch.float32,
            trust_remote_code=False,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    except Exception as error:  # a damaged file raises whatever its parser does
        raise DetectorError(f"{base.folder}: cannot load the weights: {first_line(error)}") from None
    fresh = {*info["missing_keys"], *(one[0] for one in info["mismatched_keys"])}
    if lost := sorted(name for name in fresh if name.startswith(f"{model.base_model_prefix}.")):
        raise DetectorError(
            f"{base.folder}: {len(lost)} of the encoder's tensors would be random, among them {lost[0]}"
        )
    # A head that happens to have as many tags would be loaded, with what it learnt of other labels.
    for layer in set(model.modules()) - set(model.base_model.modules()):
        if isinstance(layer, torch.nn.Linear):
            generator = torch.Generator().manual_seed(torch.initial_seed())
            torch.nn.init.normal_(layer.weight, std=0.02, generator=generator)
            if layer.bias is not None:
                torch.nn.init.zeros_(layer.bias)
    return model


def _batch(examples: Sequence[dict[str, list[int]]], padding: int) -> dict[str, torch.Tensor]:
    """Pads examples to one length, and stacks them into tensors."""

    def padded(rows: Sequence[list[int]], value: int) -> torch.Tensor:
        return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, value)

    return {
        "input_ids": padded([one["input_ids"] for one in examples], padding),
        "attention_mask": padded([[1] * len(one["input_ids"]) for one in examples], 0),
        "labels": padded([one["labels"] for one in examples], UNSCORED),
    }


def _last_checkpoint(folder: Path) -> str | None:
    """Returns the folder of the latest whole checkpoint, if there is one.

    The Trainer writes its state last, so a checkpoint without a whole state file was cut short.
    """
    steps = {}
    for path in folder.glob("checkpoint-*/trainer_state.json"):
        with suppress(ValueError):
            steps[json.loads(path.read_bytes())["global_step"]] = str(path.parent)
    return steps[max(steps)] if steps else None


class _ProgressCallback(transformers.TrainerCallback):
    """Reports the Trainer's progress, and tells it when to save a checkpoint."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._progress(state.global_step, state.max_steps)
        # The model is saved next, and a checkpoint with the optimiser's state is three times its size.
        control.should_save &= state.global_step < state.max_steps

    def on_epoch_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        control.should_save = state.global_step < state.max_steps


class Tagger:
    """Turns documents into training examples, in which the gold values are BIO tags."""

    def __init__(self, tokenizer: Tokenizer, labelling: Labelling, documents: Sequence[Document]) -> None:
        self._tokenizer, self._binary, self._documents = tokenizer, labelling == "binary", documents
        labels = sorted({self._label(span) for document in documents for span in document.spans})
        self.names = ["O", *(f"{role}-{label}" for label in labels for role in "BI")]

    def examples(self, longest: int) -> Iterator[dict[str, list[int]]]:
        """Yields examples of at most `longest` tokens.

        A long document is cut into overlapping windows, and each of its words is scored in one of them.
        """
        sample = self._tokenizer.encode("a")
        inner = [at for at, sequence in enumerate(sample.sequence_ids) if sequence is not None]
        prefix, suffix = sample.ids[: inner[0]], sample.ids[inner[-1] + 1 :]
        size = longest - len(prefix) - len(suffix)
        for document in self._documents:
            ids, tags = self._tagged(document)
            for _, start, end, keep_start, keep_end in cut_windows([len(ids)], size, size // 8):
                before = [UNSCORED] * (len(prefix) + keep_start - start)
                after = [UNSCORED] * (end - keep_end + len(suffix))
                yield {
                    "input_ids": [*prefix, *ids[start:end], *suffix],
                    "labels": [*before, *tags[keep_start:keep_end], *after],
                }

    def _tagged(self, document: Document) -> tuple[list[int], list[int]]:
        """Returns a document's token ids and their tags.

        Only a word's first subword has a tag. Of two values that overlap, the longer one counts.
        """
        text = without_surrogates(document.text)
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        owners: list[Span | None] = [None] * len(text)
        for span in sorted(document.spans, key=lambda span: span.end - span.start):
            owners[span.start : span.end] = [span] * (span.end - span.start)
        tags, previous = [UNSCORED] * len(encoding), None
        for token, start, end in join_subwords(text, encoding.offsets, encoding.word_ids):
            owner = next(filter(None, owners[start:end]), None)
            role = "I" if owner is previous else "B"
            tags[token] = self.names.index(f"{role}-{self._label(owner)}") if owner else 0
            previous = owner
        return encoding.ids, tags

    def _label(self, span: Span) -> str:
        return "PII" if self._binary else span.entity
