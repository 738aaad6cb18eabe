"""How a round is played, whatever its ruleset. Start at `phases`, and then `course`."""
