"""Puts every kind of PII detector behind one interface.

A detector may be a function, a library, a model, a service or a gateway. It may return spans, return a
redacted text, or refuse the text. The rest of the project sees only a `Detector`, which gives an `Answer` for
each document. A failure is always an error, and never "found nothing".

1. `registry` reads what the user wrote after `--piiguard=` into a `Spec`, and imports its adapter. No other
   adapter is imported, so no other's libraries are needed.
2. The adapter's `load` builds the `Detector`. `base` defines that interface.
3. `Detector.prepare` loads what a language needs, and reports the versions to record. `libraries` and
   `devices` help with that.
4. `calling` asks the detector, so that nothing it does can pass for success. `policy` tells a refusal from a
   crash.
5. `results` reads what other people's code returns, and `quoting` replaces labels that give a value away.

These are the adapters:

- `user` and `entry_points` run the user's own code, through `carried` if it takes more than plain text.
- `command` runs a guard in another language.
- `rules` and `regex` are built in and need no model.
- `presidio` and `pii_presidio` run Presidio.
- `opf` and `hf` run token classifiers on the engine in `neural`, and `gliner` runs GLiNER.
- `services` asks a URL or a chat model, and `gateway` tests a proxy.
- `replay` reads saved predictions.

An *adapter* is a module with `load(spec)`. A *redactor* is a detector that returns a new text instead of
spans. A *guard* is the code under test when it may also refuse a text or take a whole payload, and a
*carrier* puts a text into such a payload.
"""
