"""Provides `gateway:URL`, which tests an OpenAI-compatible proxy that guards requests or replies.

A gateway does not return what it masked: it passes it on. So we stand on both sides of it, as its client and
as the provider that it forwards to, and compare what goes in with what comes out.

1. `routes` chooses how a document travels: in a request or a reply, and whole or streamed.
2. `link` makes the call, and runs the provider for as long as it takes.
3. `wire` writes the provider's reply in OpenAI's format, and reads what reaches the client.
4. `routes` takes the text out again, and `detector` gives the answer.

The *upstream* is our stand-in for the provider, a server on loopback. A *script* is what it is to reply, and
an *arrival* is a request that reached it. A *side* is "request" or "reply".
"""
