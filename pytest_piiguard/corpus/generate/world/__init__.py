"""The corpus `world`: the identifiers of many countries, bank codes, crypto addresses and API keys."""
