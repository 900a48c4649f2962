"""Self-contained HTML reports: one file, with its style, plots and images inside, and every value escaped."""

import base64
import math
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from sigdesk import __version__
from sigdesk.paths import RESOURCES
from sigdesk.reports.plots import Plot, to_svg
from sigdesk.reports.writers import replacing


def render_page(template: str, **context: Any) -> str:
    """Fills a template in resources/reports/; base.html there lists the blocks, macros and classes."""
    written = datetime.now().astimezone().isoformat(sep=" ", timespec="minutes")
    return _templates().get_template(template).render(version=__version__, written=written, **context)


def write_page(path: Path, template: str, **context: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(render_page(template, **context), encoding="utf-8", errors="replace")


def percent(share: float | None, digits: int = 1) -> str:
    return "–" if share is None or math.isnan(share) else f"{share:.{digits}%}"


def number(value: float | None, digits: int = 0) -> str:
    return "–" if value is None or math.isnan(value) else f"{value:,.{digits}f}"


def _data_url(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _plot_url(plot: Plot, width: int, height: int) -> str:
    return _data_url("svg+xml", to_svg(plot, width, height).encode())


def _image_url(image: Any) -> str:
    from sigdesk.vision.image import encode_png

    return _data_url("png", image if isinstance(image, bytes) else encode_png(image))


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES / "reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(percent=percent, number=number, plot_url=_plot_url, image_url=_image_url)
    return templates
