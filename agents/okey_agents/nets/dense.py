"""A small ReLU net with one output, compiled.

Unlike a matrix library it gives a row the same bits in any batch, so an agent plays the same
from a batch as from a single view. Most inputs and activations are zero, and are skipped.
"""

from typing import Annotated

import numpy as np

from okey_env.jit import entry, kernel, on_stack
from okey_env.jit.structs import Array, FloatGrid, Floats, Ints, Struct

MAX_WIDTH = 1024


class _Layers(Struct):
    inputs: Annotated[Array, np.float32, MAX_WIDTH]  # those that are not zero
    places: Annotated[Array, np.uint64, MAX_WIDTH]
    sums: Annotated[Array, np.float32, MAX_WIDTH]


_new_layers = on_stack(_Layers)


@kernel
def _apply(
    layers: _Layers, active: int, weights: Floats, first: int, fan_in: int, width: int
) -> None:
    """Unsigned indices let the inner loops be vectorised."""
    size, start = np.uint64(width), np.uint64(first)
    bias = start + np.uint64(fan_in) * size
    for unit in range(size):
        layers.sums[unit] = weights[bias + unit]
    for index in range(0, active, 2):
        one, other = start + layers.places[index] * size, start + layers.places[index + 1] * size
        first_input, second_input = layers.inputs[index], layers.inputs[index + 1]
        for unit in range(size):
            layers.sums[unit] += (
                first_input * weights[one + unit] + second_input * weights[other + unit]
            )


@entry
def evaluate(rows: FloatGrid, widths: Ints, weights: Floats, values: Floats) -> None:
    """`weights` holds each layer's matrix, by input, and then its biases."""
    layers = _new_layers()
    for row in range(len(rows)):
        first = 0
        for unit in range(widths[0]):
            layers.sums[unit] = rows[row, unit]
        for layer in range(len(widths) - 1):
            active = 0
            for unit in range(widths[layer]):
                layers.inputs[active], layers.places[active] = layers.sums[unit], unit
                active += layers.sums[unit] > 0 if layer else layers.sums[unit] != 0
            layers.inputs[active] = layers.places[active] = 0
            _apply(layers, active, weights, first, widths[layer], widths[layer + 1])
            first += (widths[layer] + 1) * widths[layer + 1]
        values[row] = layers.sums[0]
