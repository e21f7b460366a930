"""Provides `gateway:URL`, which tests a proxy in front of a model that guards requests or replies.

A gateway does not return what it masked: it passes it on. So we stand on both sides of it, as its client and
as the provider that it forwards to, and compare what goes in with what comes out.

1. `detector` reads the `options`, and has `link` find out with harmless requests which APIs get through.
2. `routes` chooses how a document travels: in which API, in a request or a reply, and whole or streamed.
3. `link` makes the call, and runs the `upstream` for as long as it takes.
4. `wire` writes the upstream's reply from the API's templates, and reads what reaches the client.
5. `refusals` tells whether that is a refusal, and `ends` takes the text out again.

What differs between the APIs is in their data files, in `carriers/apis/`.

The *upstream* is our stand-in for the provider, a server on loopback. A *script* is what it is to reply, and
an *arrival* is a request that reached it. A *side* is "request" or "reply". A gateway *translates* an API if
its requests arrive in another.
"""
