"""From the config to a verdict on each item, without pytest."""
