"""Holds small guards, so that nearly all of a run is the gate's time. With NARROWED set, they leak more."""

import os
import re

NARROWED = "NARROWED" in os.environ
EMAIL = re.compile(r"\w+@[\w.]+" if NARROWED else r"[\w.]+@[\w.]+")
DIGITS = re.compile("[0-9]{9,}" if NARROWED else "[0-9][0-9 -]{7,}[0-9]")
IP = re.compile(r"\b\d+(?:\.\d+){3}\b")


def digits(text):
    return [(*match.span(), "IDENTIFIER") for match in DIGITS.finditer(text)]


def addresses(text):
    emails = [(*match.span(), "EMAIL") for match in EMAIL.finditer(text)]
    return emails + [(*match.span(), "IP_ADDRESS") for match in IP.finditer(text)]


def detect(text):
    return addresses(text) + digits(text)


def redact(text):
    return DIGITS.sub("[NUMBER]", IP.sub("[IP]", EMAIL.sub("[EMAIL]", text)))
