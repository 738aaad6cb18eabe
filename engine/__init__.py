"""The rules, the fold and the live fight. No I/O, clock or entropy."""
