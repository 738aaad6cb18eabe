"""Scripted fights and recorded logs as regression tests."""
