"""Assemble the self-contained HTML page of a summary."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from spacy_srl.formats.palette import get_role_color
from spacy_srl.summary.aggregation import Corpus
from spacy_srl.summary.page_data import PageData

MAX_PAGE_BYTES = 9_500_000
_ASSET_DIRECTORY = Path(__file__).with_name("assets")
_SCRIPT_NAMES = (
    *(f"d3/d3-{module}.min.js" for module in ("dispatch", "quadtree", "timer", "force")),
    *("data.js", "elements.js", "sentences.js", "graph.js", "views.js", "main.js"),
)


def _read_asset(name: str) -> str:
    return (_ASSET_DIRECTORY / name).read_text(encoding="utf-8")


def _serialize_data(data: Mapping[str, Any]) -> str:
    """Return `data` as JSON that cannot end its `<script>` element or open a comment."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def render_page(corpus: Corpus, categories: Sequence[Mapping[str, Any]]) -> str:
    """Return the page for `corpus`, with as many rows and sentences as fit in `MAX_PAGE_BYTES`."""
    script = "\n".join([f"/* d3:\n{_read_asset('d3/LICENSE')}*/", *map(_read_asset, _SCRIPT_NAMES)])
    role_colors = f"--subject:{get_role_color('ARG0').css};--object:{get_role_color('ARG1').css}"
    substitutions = {
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "style": f":root{{{role_colors}}}\n{_read_asset('page.css')}",
    }
    template, page_data = Template(_read_asset("page.html")), PageData(corpus)
    fraction = 1.0
    while True:
        data = page_data.select(fraction) | {"categories": categories}
        page = template.substitute(substitutions, data=_serialize_data(data))
        byte_count = len(page.encode())
        if byte_count <= MAX_PAGE_BYTES:
            return page
        fraction *= 0.9 * MAX_PAGE_BYTES / byte_count
