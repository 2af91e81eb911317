"""Writing numbers and tiles into a row of floats."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic

from okey_env.core.compiler import kernel, numba_type
from okey_env.core.records import Floats, R, Record, dtype_of

_FLOAT_BYTES = np.dtype(np.float32).itemsize


def floats_in(*sections: Any) -> int:
    return sum(dtype_of(section).itemsize for section in sections) // _FLOAT_BYTES


def blank(section: type[R], *before: type[Record]) -> Callable[[Floats], R]:
    """For kernels: clears the floats that follow the sections `before`, and names them."""

    def typed(_context: Any, row: Any) -> Any:
        record_type = numba_type(section)

        def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            data = context.make_array(row)(context, builder, args[0]).data
            start = builder.gep(data, [cgutils.intp_t(floats_in(*before))])
            record = builder.bitcast(start, context.get_value_type(record_type))
            cgutils.memset(builder, record, cgutils.intp_t(record_type.size), 0)
            return record

        return record_type(row), emit

    return cast(Callable[[Floats], R], intrinsic(typed))


@kernel
def squash(value: int, half: int) -> float:
    """Any number into (-1, 1), keeping its order, with `half` at 0.5."""
    return value / (abs(value) + half)
