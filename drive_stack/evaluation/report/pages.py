"""Fills a template from `web/` and writes it as one file that loads nothing."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import jinja2

from drive_stack.saving import write_whole

PAGE_FILE = "report.html"

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def write_page(path: Path, template: str, scripts: Sequence[str] = (), **values: object) -> Path:
    """The browser is told to run these scripts and no others, whatever a passenger has said."""
    web = files(__package__) / "web"
    script = "\n".join((web / name).read_text(encoding="utf-8") for name in scripts)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    html = _TEMPLATES.get_template(template).render(script=script, digest=digest, **values)
    return write_whole(path, html.encode(errors="replace"))
