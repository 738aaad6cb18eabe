"""The shortcuts that exact odds may take with `steps`."""

from affray.engine.claims import Claims

CLAIMS = Claims()
