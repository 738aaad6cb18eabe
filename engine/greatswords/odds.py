"""The shortcuts that exact odds may take with `greatswords`."""

from affray.engine.claims import Claims

CLAIMS = Claims()
