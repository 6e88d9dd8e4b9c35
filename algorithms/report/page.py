"""Renders a report from its template."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2

from ..metrics.estimators import Z
from . import colors, figures, pictures, plots, verdicts, wording


@dataclass(frozen=True)
class Argument:
    """A parameter as it was given. `in_project_only` marks a layer that its source alone does not repeat."""

    name: str
    label: str
    value: str
    in_project_only: bool = False


@dataclass(frozen=True)
class Provenance:
    """What is needed to repeat a run."""

    algorithm_id: str
    arguments: tuple[Argument, ...]
    versions: str

    @property
    def grouped(self) -> list[tuple[str, list[Argument]]]:
        """The arguments under their labels; a list of layers is one group."""
        return [(label, list(group)) for label, group in groupby(self.arguments, lambda argument: argument.label)]

    @property
    def command(self) -> str:
        given = [f"--{argument.name}={shlex.quote(argument.value)}" for argument in self.arguments]
        return " \\\n  ".join([f"qgis_process run {self.algorithm_id}", *given, "--OUTPUT_HTML_FILE=report.html"])


def render(template: str, **facts: Any) -> str:
    return _environment().get_template(template).render(today=date.today().isoformat(), **facts)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).resolve().parent / "templates"),
        # Compiling the templates takes longer than counting a small map.
        bytecode_cache=jinja2.FileSystemBytecodeCache(pattern=f"geof1-{jinja2.__version__}-%s.cache"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    formats = figures.percent, figures.decimal, figures.signed, figures.whole, figures.amount, figures.label
    environment.filters.update({function.__name__: function for function in formats})
    environment.filters.update(sentence=wording.sentence, color=colors.class_color)
    environment.globals.update(
        Plot=plots.Plot, ticks=plots.ticks, verdicts=verdicts, colors=colors, pictures=pictures, Z=Z, zip=zip
    )
    return environment
