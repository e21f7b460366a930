"""`--piiguard=gateway:URL`: an OpenAI-compatible proxy, with us as both its client and its provider.

`routes.py` says where a text travels, `link.py` makes one call through the gateway, `upstream.py` is the
provider, and `wire.py` has OpenAI's formats.
"""
