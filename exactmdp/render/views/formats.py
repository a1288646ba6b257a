"""The reports of `validate`."""

from collections.abc import Iterable
from typing import Any

from exactmdp.formats.validation import Validation
from exactmdp.render.blocks import Block, Headline, Text, counted
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views.model import echo


@describe.register
def _describe(result: Validation) -> list[Block]:
    blocks: list[Block] = []
    if len(result.files) > 1:
        invalid = sum(not report.valid for report in result.files)
        answer = f"invalid: {invalid} of" if invalid else "valid: all"
        blocks.append(Headline(f"{answer} {len(result.files)} files", "no" if invalid else "yes"))
    for report in result.files:
        if report.model is None:
            problems = counted(len(report.problems), "problem")
            blocks.append(Headline(f"{report.file}: invalid, {problems}", "no"))
            blocks.extend(map(Text, report.problems))
        else:
            blocks += [Headline(f"{report.file}: valid", "yes"), echo(report.model)]
    return blocks


@document.register
def _document(result: Validation) -> dict[str, Any]:
    files = [
        {"file": report.file, "valid": report.valid, "problems": report.problems}
        | ({} if report.model is None else {"states": report.model.states, "notes": report.notes})
        for report in result.files
    ]
    return {"valid": bool(result), "files": files}


@sources.register
def _sources(result: Validation) -> Iterable[object]:
    return [f"{report.file}: {note}" for report in result.files for note in report.notes]
