"""Listing every problem in some model files."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Unpack

from exactmdp.display import Displayable
from exactmdp.errors import InputError
from exactmdp.formats.files import Source, UnopenableFile, name_of
from exactmdp.formats.infer.layouts import read_model
from exactmdp.formats.loading import check_named_discount, check_options
from exactmdp.formats.options import Options, check_settings, new_reader
from exactmdp.formats.registry import parse
from exactmdp.model import Kernel


@dataclass(frozen=True)
class FileReport:
    """One file's problems or, if it has none, its model and the notes on reading it."""

    file: str
    problems: tuple[str, ...] = ()
    model: Kernel | None = None
    notes: tuple[str, ...] = ()
    opened: bool = True
    """False if the file is missing or may not be read."""

    @property
    def valid(self) -> bool:
        """Whether the file is a complete model, discount included."""
        return not self.problems


@dataclass(frozen=True)
class Validation(Displayable, view="formats"):
    """A report for each file. It is true when all are valid."""

    files: tuple[FileReport, ...]

    def __bool__(self) -> bool:
        return all(report.valid for report in self.files)


def validate(*paths: Source | Iterable[Source], **options: Unpack[Options]) -> Validation:
    """Check each model file by itself. A bad file is a result, not an exception.

    >>> validate("no such file.json").files[0].problems
    ('cannot read: No such file or directory.',)
    """
    check_options(options)
    groups = (x if isinstance(x, Iterable) and not isinstance(x, str) else [x] for x in paths)
    reports = tuple(_report(path, options) for group in groups for path in group)
    check_named_discount((x for report in reports for x in report.problems), options)
    if all(report.valid for report in reports):
        check_settings((report.model for report in reports if report.model is not None), options)
    return Validation(reports)


def _report(path: Source, options: Options) -> FileReport:
    name_of(path)
    try:
        document = parse(path)
        model = read_model(document, options, new_reader(options), "required")
    except InputError as error:
        return FileReport(
            os.fspath(path), error.problems, opened=not isinstance(error, UnopenableFile)
        )
    notes = model.notes
    if model.rewards is not None:
        try:
            model.reward()
        except InputError as error:
            notes += error.within("before solving").problems
    return FileReport(os.fspath(path), (), model, notes)
