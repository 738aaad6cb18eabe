"""Abilities: spells, things, monsters' powers and house rules, all played from data (A1 to A9)."""
