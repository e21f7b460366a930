"""Finds how many labelled documents a fine-tuned model needs to beat a zero-shot detector.

Labelling is costly, so it helps to know when it starts to pay. `piiguard curve` trains models on more and
more of a corpus, and scores each against the detector's report. That gives a *learning curve*. Its
*crossover* is the size from which the trained models stay ahead.

1. Hold out some documents, such that no model can have learnt their wording by heart (`split`).
2. Take the zero-shot detector's results on them from its report (`summary`).
3. For each size and kind of labels (`recipe`), train a model (`training`) and score it. Finished models are
   kept, so a run can be resumed (`experiment`).
4. Set the scores beside the detector's, and give them as JSON, tables and a plot (`summary`).

Only `training` and `experiment` import torch and transformers, so the rest works without the extra `curve`.
"""
