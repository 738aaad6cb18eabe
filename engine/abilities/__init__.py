"""Abilities: spells, things, monsters' powers and house rules, all played from data (A1 to A14).

An ability is declared, or triggered at some moment. `using` pays for it and rolls its saves and
dice, which gives a list of `Outcome`s. `landing` then applies those together, through the kinds of
deed in `deeds`, and may trigger more. `checking` refuses ill-formed abilities before a fight.
"""
