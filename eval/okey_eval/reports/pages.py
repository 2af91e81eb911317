"""The parts of the HTML reports. A report is one file, with no script, that a phone can show."""

from collections.abc import Sequence
from html import escape
from importlib import resources

from okey_env.release import VERSION
from okey_eval.statistics import Interval

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<h1>{title}</h1>
{body}
<footer>okey {version}</footer>
</body>
</html>
"""


def page(title: str, parts: Sequence[str]) -> bytes:
    style = (resources.files(__package__) / "pages.css").read_text("utf-8")
    text = _PAGE.format(title=escape(title), style=style, version=VERSION, body="\n".join(parts))
    return text.encode(errors="replace")


def element(tag: str, text: str, style: str = "") -> str:
    return f"<{tag}{f' class={style}' if style else ''}>{escape(text)}</{tag}>"


def plotted_table(rows: Sequence[Sequence[str]], figures: Sequence[tuple[float, Interval]]) -> str:
    """After the row of headings, each has a figure and its interval, drawn on one common scale."""
    ends = [0.0, *(end for _, interval in figures for end in interval if abs(end) < float("inf"))]
    low, width = min(ends), max(ends) - min(ends) or 1.0

    def at(value: float) -> str:
        return f"{2 + 96 * min(max((value - low) / width, 0), 1):.2f}%"

    bars = [
        f'<td class=plot><svg aria-hidden="true"><line class=zero x1={at(0)} x2={at(0)} y2=100% />'
        f"<line x1={at(least)} x2={at(most)} y1=50% y2=50% /><circle cx={at(mean)} cy=50% r=4 />"
        "</svg></td>"
        for mean, (least, most) in figures
    ]
    head = "".join(element("th", text) for text in rows[0]) + "<td class=plot></td>"
    body = [
        element("th", name) + "".join(element("td", text) for text in texts) + bar
        for (name, *texts), bar in zip(rows[1:], bars, strict=True)
    ]
    return table("plotted", head, body)


def table(style: str, head: str, rows: Sequence[str]) -> str:
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f"<div class=scrolls><table class={style}><thead><tr>{head}</tr></thead>"
        f"<tbody>\n{body}\n</tbody></table></div>"
    )
