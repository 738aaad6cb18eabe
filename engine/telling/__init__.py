"""What a ruleset's `Teller` shares with stories and explanations."""
