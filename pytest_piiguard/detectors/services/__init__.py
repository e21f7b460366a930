"""Detectors behind HTTP: a URL, or a chat model."""
