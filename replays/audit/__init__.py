"""Auditing a log: its chain, its rules and its dice, and what it cannot show."""

from affray.replays.audit.auditor import audit
from affray.replays.audit.report import Audit, Finding

__all__ = ["Audit", "Finding", "audit"]
