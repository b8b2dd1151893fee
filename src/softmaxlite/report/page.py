"""The page round the pictures."""

from __future__ import annotations

from typing import Iterable, Mapping

from .. import __version__
from ..data.labels import Label
from .svg import safe

MANY_CLASSES = 10  # about where the pictures for each class need the page's whole width

STYLE = """
body{font:15px/1.5 system-ui,sans-serif;color:#1c2430;background:#f2f4f7;margin:0}
main{max-width:1040px;margin:auto;padding:32px 16px;display:flex;flex-wrap:wrap;gap:16px}
header,footer,.wide{flex-basis:100%}h1{margin:0;font-size:28px}h2{margin:0;font-size:17px}
section{flex:1 1 440px;min-width:0;box-sizing:border-box;background:#fff;border:1px solid #e3e7ed;
border-radius:10px;padding:18px 22px;overflow-x:auto}
p,footer{color:#5b6575;margin:2px 0 14px}svg{max-width:100%;height:auto;display:block}
section>svg{margin:auto}dl{display:flex;flex-wrap:wrap;gap:8px 44px;margin:0}dt{color:#5b6575}
dd{margin:0;font-size:26px;font-weight:600}.panels{display:flex;flex-wrap:wrap;gap:18px 24px}
figure{margin:0}figcaption{font-weight:600;border-bottom:1px solid #e3e7ed;margin-bottom:6px}
table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums;font-size:14px}
th,td{padding:3px 8px;text-align:right;border-bottom:1px solid #e3e7ed}
tr>:first-child,.pairs tr>:nth-child(2){text-align:left;overflow-wrap:anywhere}
th{color:#5b6575;font-weight:500}
td.bar{width:21%;background:linear-gradient(#cce3f0,#cce3f0) left/var(--x) 70% no-repeat;
background-origin:content-box}
.warning{margin:14px 0 0;padding:8px 14px;border-left:4px solid #d55e00;
background:#fff;color:inherit}
"""


def page(about: str, figures: Mapping[str, str], warning: str, sections: Iterable[str]) -> str:
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>Model report</title><style>{STYLE}</style><main>"
        f"<header><h1>Model report</h1><p>{safe(about, 300)}</p><dl>"
        + "".join(f"<div><dt>{name}</dt><dd>{x}</dd></div>" for name, x in figures.items())
        + "</dl>"
        + (f'<p class="warning">{warning}</p>' if warning else "")
        + "</header>\n"
        + "\n".join(filter(None, sections))
        + f"\n<footer>Drawn by softmaxlite {__version__}</footer></main></html>\n"
    )


def section(title: str, note: str, body: str, *, wide: bool = False) -> str:
    kind = ' class="wide"' if wide else ""
    return f"<section{kind}><h2>{title}</h2><p>{note}</p>{body}</section>"


def panels(figures: list[tuple[Label, str]]) -> str:
    parts = (f"<figure><figcaption>{safe(x, 20)}</figcaption>{svg}</figure>" for x, svg in figures)
    return f'<div class="panels">{"".join(parts)}</div>'


def table(titles: list[str], rows: Iterable[Iterable[str]]) -> str:
    """Its cells are whole elements."""
    head = "".join(f"<th>{title}</th>" for title in titles)
    return f"<table><tr>{head}</tr>" + "".join(f"<tr>{''.join(x)}</tr>" for x in rows) + "</table>"


def cell(value: object) -> str:
    return f"<td>{safe(value)}</td>"


def bar(rate: float) -> str:
    return f'<td class="bar" style="--x:{rate:.0%}">{rate:.3f}</td>'
