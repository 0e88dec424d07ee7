"""The course's web pages: their templates, and students' text made safe for them."""

import statistics
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..model.wording import counted, points
from . import inert


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        prose=inert.prose,
        lesson=inert.lesson,
        code=inert.code,
        output=inert.output,
        remark=inert.remark,
        sentence=inert.sentence,
        points=points,
        figure=figure,
        counted=counted,
        mean=statistics.mean,
    )
    return environment


def figure(value: float) -> str:
    return f"{value:z.3f}" if abs(value) < 100 else f"{value:,.0f}"


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)
