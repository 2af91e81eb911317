"""An agent's randomness for a batch: a function of its seed and of what each seat knows."""

from okey_env.core.chance import mix
from okey_env.core.knowledge import knowledge_key
from okey_env.core.state import Knowledge
from okey_env.jit import entry, kernel
from okey_env.jit.structs import FloatGrid, Floats, Ints, Rows

_FRACTION_BITS = 23


@entry
def key_of(knowledge: Rows[Knowledge], seed: int) -> int:
    """A key for the first seat."""
    return knowledge_key(knowledge[0], seed)


@kernel
def _fill_row(knowledge: Knowledge, seed: int, noise: Floats) -> None:
    key = knowledge_key(knowledge, seed)
    for column in range(len(noise)):
        fraction = mix(key, column) & ((1 << _FRACTION_BITS) - 1)
        noise[column] = (fraction + 0.5) / (1 << _FRACTION_BITS)


@entry
def fill_uniform(knowledge: Rows[Knowledge], seed: int, noise: FloatGrid) -> None:
    """A row of numbers strictly between 0 and 1 for each seat."""
    for row in range(len(knowledge)):
        _fill_row(knowledge[row], seed, noise[row])


@entry
def fill_uniform_by_keys(knowledge: Rows[Knowledge], seeds: Ints, noise: FloatGrid) -> None:
    for row in range(len(knowledge)):
        _fill_row(knowledge[row], seeds[row], noise[row])
