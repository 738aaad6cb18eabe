"""Dice and moves that a host cannot rig. docs/trust.md specifies the protocol.

The rule is: bind, then salt, then roll. No committed die is rolled after a decision until each seat
that has pledged a salt has given it, and nobody may decide anything while those salts come in.
"""
