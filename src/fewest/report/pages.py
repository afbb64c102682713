"""The HTML reports: one offline file each, from autoescaped templates."""

from base64 import b64encode
from functools import cache
from html import escape

from jinja2 import Environment, PackageLoader, StrictUndefined

from fewest.report import (
    figures,
    findings,
    marks,
    performance_tables,
    rank_text,
    study_tables,
    wording,
)
from fewest.studies.result import BandsResult, Result
from fewest.trees.describe import condition_text


def study_page(result: Result) -> str:
    return _templates().get_template("study.html").render(result=result)


def bands_page(result: BandsResult) -> str:
    return _templates().get_template("bands.html").render(result=result)


def notebook_frame(page: str) -> str:
    """In a frame, the page's styles leave the notebook alone."""
    look = 'title="fewest report" style="width:100%;height:640px;border:0"'
    return f'<div><iframe {look} srcdoc="{escape(page)}"></iframe></div>'


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("fewest.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {
        "figures": figures,
        "findings": findings,
        "marks": marks,
        "performance_tables": performance_tables,
        "rankings": rank_text,
        "tables": study_tables,
        "words": wording,
        "condition_text": condition_text,
    }
    templates.filters["base64"] = lambda content: b64encode(content).decode()
    return templates
