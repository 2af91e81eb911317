"""A table's figures, as they are stored and as they are written."""

_DECIMALS_BELOW = ((0.03, 3), (0.3, 2), (10, 1))  # for a margin below so much


def figure(value, form, margin=None):
    """`form` is for `str.format`, and `margin` is half the width of the 95% interval."""
    cell = {"value": round(float(value), 6), "form": form}
    return cell if margin is None else cell | {"margin": round(float(margin), 6)}


def points(mean, margin):
    decimals = next((digits for limit, digits in _DECIMALS_BELOW if margin < limit), 0)
    return figure(mean, f"{{:+.{decimals}f}}", margin)


def estimated(estimate):
    return points(estimate.mean, estimate.margin)


def with_interval(mean, interval):
    return points(mean, interval[1] - mean)


def edge(evaluation):
    return with_interval(evaluation.edge, evaluation.edge_ci95)


def written(cell):
    if not isinstance(cell, dict):
        return f"{cell:,}" if isinstance(cell, int) else cell
    text = cell["form"].format(cell["value"]).replace("-", "−")
    if "margin" not in cell:
        return text
    return f"{text} ± {cell['form'].replace('+', '').format(cell['margin'])}"
