"""`key_for(purpose, seed)` where there is no hashlib: BLAKE2b (RFC 7693) of one short block."""

from typing import Annotated

import numpy as np

from okey_agents.export.messages import digit_of
from okey_env.jit import clear_struct, entry, highest, kernel, on_stack
from okey_env.jit.structs import Array, Struct


def _hex_rows(*rows: str) -> Array:
    return np.array([[int(digit, 16) for digit in row] for row in rows], np.int8)


_INITIAL = np.frombuffer(
    bytes.fromhex(
        "6a09e667f3bcc908 bb67ae8584caa73b 3c6ef372fe94f82b a54ff53a5f1d36f1"
        "510e527fade682d1 9b05688c2b3e6c1f 1f83d9abfb41bd6b 5be0cd19137e2179"
    ),
    ">i8",
).astype(np.int64)
# The order of the block's words in each round, and the state's words in each of its eight mixes.
_ORDERS = _hex_rows(
    *"0123456789abcdef ea489fd61c02b753 b8c052fdae367194 7931dcbe265a40f8 905724afe1bc683d".split(),
    *"2c6a0b834d75fe19 c51fed4a0763928b db7ec13950f4862a 6fe9b308c2d714a5 a2847615fb9e3cd0".split(),
)
_MIXES = _hex_rows("048c", "159d", "26ae", "37bf", "05af", "16bc", "278d", "349e")
_ROUNDS = 12
_PARAMETERS = 0x01010008  # no key, and a digest of 8 bytes
_MINUS = ord("-")
# A purpose is the first word of the block.
AGENT, PLAY = (int.from_bytes(purpose, "little") for purpose in (b"agent:", b"play:"))


class _Hash(Struct):
    length: int
    block: Annotated[Array, np.int64, 16]
    state: Annotated[Array, np.int64, 16]


_new_hash = on_stack(_Hash)


@kernel
def _append(hashed: _Hash, byte: int) -> None:
    hashed.block[hashed.length // 8] |= byte << (hashed.length % 8 * 8)
    hashed.length += 1


@kernel
def _rotated(word: int, bits: int) -> int:
    return (word >> bits) & ((1 << (64 - bits)) - 1) | word << (64 - bits)


@kernel
def _sum(one: int, other: int) -> int:
    """It wraps round, which a signed sum may not."""
    return np.int64(np.uint64(one) + np.uint64(other))  # type: ignore[return-value]


@kernel
def _half_mix(hashed: _Hash, mix: int, word: int, first: int, second: int) -> None:
    state, (a, b, c, d) = hashed.state, _MIXES[mix]
    state[a] = _sum(_sum(state[a], state[b]), hashed.block[word])
    state[d] = _rotated(state[d] ^ state[a], first)
    state[c] = _sum(state[c], state[d])
    state[b] = _rotated(state[b] ^ state[c], second)


@entry
def key_of(purpose: int, seed: int, is_unsigned: bool) -> int:
    hashed, is_negative = _new_hash(), seed < 0 and not is_unsigned
    clear_struct(hashed)
    hashed.block[0], hashed.length = purpose, highest(purpose) // 8 + 1
    if is_negative:
        _append(hashed, _MINUS)
    for place in range(19, -1, -1):
        digit = digit_of(_sum(~seed, 1) if is_negative else seed, place)
        if digit:
            _append(hashed, digit)
    for word in range(16):
        hashed.state[word] = _INITIAL[word % 8]
    hashed.state[0] ^= _PARAMETERS
    hashed.state[12] ^= hashed.length
    hashed.state[14] ^= -1  # the block is the last
    for round_ in range(_ROUNDS):
        for mix in range(len(_MIXES)):
            _half_mix(hashed, mix, _ORDERS[round_ % len(_ORDERS), 2 * mix], 32, 24)
            _half_mix(hashed, mix, _ORDERS[round_ % len(_ORDERS), 2 * mix + 1], 16, 63)
    return int(_INITIAL[0] ^ _PARAMETERS ^ hashed.state[0] ^ hashed.state[8])
