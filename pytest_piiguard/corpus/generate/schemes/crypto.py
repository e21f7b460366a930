"""Makes addresses of crypto currencies. Each holds random bytes for a key's hash, so nobody has its key."""

from hashlib import sha256
from random import Random

from stdnum.bitcoin import bech32_checksum

from . import Scheme

_BASE_58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
_BECH_32 = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
_HASH_BYTES = 20


def passes_base58_check(address: str) -> bool:
    """Tells whether a Base58 address is a version byte, a hash and four bytes that check those."""
    number = 0
    for character in address:
        number = number * 58 + _BASE_58.find(character)
    data = number.to_bytes(32)[-(1 + _HASH_BYTES + 4) :]
    return _with_checksum(data[:-4]) == data


def _with_checksum(payload: bytes) -> bytes:
    return payload + sha256(sha256(payload).digest()).digest()[:4]


def _base58_address(version: int) -> Scheme:
    """Returns a scheme for Base58 addresses with this version byte, which tells the currency."""

    def make(rng: Random) -> str:
        data = _with_checksum(bytes([version]) + rng.randbytes(_HASH_BYTES))
        number, text = int.from_bytes(data), ""
        while number:
            number, digit = divmod(number, 58)
            text = _BASE_58[digit] + text
        leading_zeros = len(data) - len(data.lstrip(b"\0"))
        return "1" * leading_zeros + text

    return Scheme(make)


def _segwit_address(rng: Random) -> str:
    """Draws an address of BIP 173.

    In groups of five bits, it is witness version 0, a hash, and six groups that check those.
    """
    groups = [0, *rng.choices(range(32), k=32)]
    prefix = [3, 3, 0, 2, 3]  # "bc", as the checksum takes it in
    checksum = bech32_checksum([*prefix, *groups, 0, 0, 0, 0, 0, 0]) ^ 1
    groups += [checksum >> shift & 31 for shift in range(25, -1, -5)]
    return "bc1" + "".join(_BECH_32[group] for group in groups)


BITCOIN = _base58_address(0x00)
BITCOIN_SCRIPT = _base58_address(0x05)
BITCOIN_SEGWIT = Scheme(_segwit_address)
LITECOIN = _base58_address(0x30)
DOGECOIN = _base58_address(0x1E)
TRON = _base58_address(0x41)
