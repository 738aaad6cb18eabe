"""Chances: exact odds, simulation, and the processes that share the work."""
