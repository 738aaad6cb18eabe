"""The shortcuts that exact odds may take with `classic`."""

from affray.engine import Claims

CLAIMS = Claims()
