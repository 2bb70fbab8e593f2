"""Faults as log lines, where no alerts are watching."""

import structlog

from bot.events import Fault

log = structlog.get_logger()


def log_fault(fault: Fault) -> None:
    log.warning(fault.message, at=fault.known_at.isoformat())
