"""OpenAI's decoding rules, spelled out slowly and with none of the engine's code."""

import math

import torch
import transformers

from .support import stock_logits


def step_score(before, after, biases):
    if before == "O" or before[0] in "ES":
        if after != "O" and after[0] not in "BS":
            return -math.inf
        names = (
            ("background_stay", "background_to_start")
            if before == "O"
            else ("end_to_background", "end_to_start")
        )
        return biases.get(names[after != "O"], 0)
    if after[0] in "IE" and after[2:] == before[2:]:
        return biases.get("inside_to_continue" if after[0] == "I" else "inside_to_end", 0)
    return -math.inf


def path_score(names, emissions, path, biases):
    tags = [names[one] for one in path]
    if tags[0][0] in "IE" or tags[-1][0] in "BI":
        return -math.inf
    steps = sum(step_score(tags[i - 1], tags[i], biases) for i in range(1, len(tags)))
    return steps + sum(emissions[i][one] for i, one in enumerate(path))


def best_tags(names, emissions, biases):
    steps = torch.tensor([[step_score(before, after, biases) for after in names] for before in names])
    scores = emissions[0] + torch.tensor([-math.inf if name[0] in "IE" else 0 for name in names])
    pointers = []
    for row in emissions[1:]:
        best, pointer = (scores[:, None] + steps).max(0)
        scores = best + row
        pointers.append(pointer)
    path = [int((scores + torch.tensor([-math.inf if name[0] in "BI" else 0 for name in names])).argmax())]
    for pointer in reversed(pointers):
        path.append(int(pointer[path[-1]]))
    return [names[one] for one in reversed(path)]


def stock_spans(folder, text, biases=None):
    """The spans of one stock forward pass over the whole text."""
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(
        text, add_special_tokens=False, return_offsets_mapping=True
    )
    if not tokens.input_ids:
        return []
    names = list(transformers.AutoConfig.from_pretrained(folder).id2label.values())
    emissions = torch.from_numpy(stock_logits(folder, [tokens.input_ids])[0]).log_softmax(1)
    spans = []
    for tag, (token_start, end) in zip(
        best_tags(names, emissions, biases or {}), tokens.offset_mapping, strict=True
    ):
        if tag[0] in "BS":
            start = token_start
        if tag[0] in "ES" and (solid := [i for i in range(start, end) if not text[i].isspace()]):
            spans.append((solid[0], solid[-1] + 1, tag[2:]))
    kept = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1], span[2])):
        if not any(start <= span[0] < end for start, end, _ in kept[-1:]):
            kept.append(span)
    return kept
