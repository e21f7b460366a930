"""Makes documents from language packs. A gate run on the frozen corpora never imports this."""
