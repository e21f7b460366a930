"""The `stress` corpus: values of another corpus, transformed. `docs/stress.md` describes it."""
