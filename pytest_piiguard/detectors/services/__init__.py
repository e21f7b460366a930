"""Provides the detectors behind HTTP: any JSON service at a URL, and a chat model.

A service can be slow, limited or down, and its errors may repeat keys and texts. A failed request must never
pass for "found nothing", and no message may quote what was sent.

1. `urls` checks the address, and refuses one that holds a credential.
2. `url`, for a service, or `llm`, for a chat model, builds the request for each text.
3. `client` sends a batch's requests side by side, and has the time-outs and
   retries.
4. `url` or `llm` reads each reply as an answer.
"""
