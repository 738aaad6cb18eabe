"""Regression tests with pytest. The plugin is active once Affray is installed."""

from affray.testing.regression import FightRegression

__all__ = ["FightRegression"]
