"""`fairline doctor`."""

from typing import Annotated

import typer

from bot.cli.options import Json
from bot.cli.terminal import out, progress, show_json
from bot.home import find_home

COLOURS = {"ok": "green", "warning": "yellow", "fault": "bold red"}


def command(
    offline: Annotated[bool, typer.Option("--offline", help="Ask no feed.")] = False, as_json: Json = False
) -> None:
    """Check the config, keys, feeds, clock, history, models and ledger, and say how to fix each fault."""
    import asyncio

    from bot.setup.doctor import examine

    with progress() as step:
        step("Checking")
        findings = asyncio.run(examine(find_home(), offline))
    faults, warnings = (sum(own.level == level for own in findings) for level in ("fault", "warning"))
    if as_json:
        show_json({"faults": faults, "warnings": warnings, "findings": findings})
    else:
        for finding in findings:
            out.print(f"{finding.level:<8}", style=COLOURS[finding.level], end="")
            out.print(f"{finding.area:<8} {finding.said}" + f"\n{'':<17}{finding.fix}" * bool(finding.fix))
        out.print(f"\n{_counted(faults, 'fault').capitalize()} and {_counted(warnings, 'warning')}.")
    if faults:
        raise typer.Exit(1)


def _counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"
