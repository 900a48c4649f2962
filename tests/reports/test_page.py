import re
from dataclasses import replace

import numpy as np

from sigdesk.reports import page, plots

TEMPLATE = """{% extends "base.html" %}{% import "parts.html" as parts %}
{% block title %}{{ name }}{% endblock %}
{% block content %}{{ parts.table(["a", "b"], [[name, 0.1234 | percent]], name) }}
{{ parts.plot(draw, name) }}{{ parts.crop(crop) }}{% endblock %}"""


def line(axes, theme):
    axes.plot([0, 1], [0, 1], color=theme.good)


def test_a_page_escapes_text_and_needs_no_other_file():
    template = page._templates().from_string(TEMPLATE)
    html = page.render_page(template, name="<b>&", draw=line, crop=np.zeros((4, 4), np.uint8))
    assert "<b>&" not in html
    assert html.count("&lt;b&gt;&amp;") == 6
    assert "12.3%" in html
    assert re.findall(r'(?:src|href)="(\w+)', html) == ["data", "data"]


def test_pixels_follow_the_theme_and_the_screen():
    pixels = plots.to_pixels(line, replace(plots.LIGHT, background="#102030"), 300, 200, scale=2)
    assert pixels.shape == (400, 600, 3)
    assert pixels[0, 0].tobytes().hex() == "102030"
