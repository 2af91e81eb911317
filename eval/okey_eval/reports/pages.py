"""The HTML reports, from `templates/`. Each is one file, with no script, that a phone can show."""

import math
from collections.abc import Callable, Sequence

from okey_env.release import VERSION
from okey_eval.statistics import Interval


def page(name: str, **values: object) -> bytes:
    import jinja2  # only a report needs it

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    template = templates.get_template(f"{name}.html")
    return template.render(values, name=name, version=VERSION, scale=_scale).encode(
        errors="replace"
    )


def _scale(figures: Sequence[tuple[float, Interval]]) -> Callable[[float], str]:
    """Where a value lies in a plot that has room for zero and for all the intervals."""
    ends = [0.0, *(end for _, interval in figures for end in interval if math.isfinite(end))]
    low, width = min(ends), max(ends) - min(ends) or 1.0
    return lambda value: f"{2 + 96 * min(max((value - low) / width, 0), 1):.2f}%"
