"""Randomness as a pure function of a key, so that nothing touches a global generator."""

import hashlib

import numpy as np

from okey_env.jit import count, entry, kernel, lowest

_SHARE_BITS = 23


def key_for(purpose: str, seed: int) -> int:
    """The root key of one stream. Different purposes never share a deal, whatever their seeds."""
    digest = hashlib.blake2b(f"{purpose}:{seed}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


@entry
def mix(key: int, value: int) -> int:
    """A new key from a key and a number, by the SplitMix64 generator of Steele, Lea and Flood."""
    bits = np.uint64(key) + (np.uint64(value) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@kernel
def pick(key: int, choices: int) -> int:
    """A number below `choices`, from 48 bits of the key: the bias is below one in 10**12."""
    return ((key & 0xFFFF_FFFF_FFFF) * choices) >> 48


@kernel
def share_of(key: int, number: int) -> float:
    """A random number strictly between 0 and 1."""
    return ((mix(key, number) & ((1 << _SHARE_BITS) - 1)) + 0.5) / (1 << _SHARE_BITS)


@kernel
def pick_bit(key: int, mask: int) -> int:
    for _ in range(pick(key, count(mask))):
        mask &= mask - 1
    return lowest(mask)
