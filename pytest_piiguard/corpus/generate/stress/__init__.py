"""The `stress` corpus: values of another corpus, transformed. `docs/reference/stress.md` describes it."""
