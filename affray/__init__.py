"""Affray: a combat engine in which a fight is its log."""
