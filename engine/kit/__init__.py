"""What a ruleset is made of, how one is found, and the checks on a plug-in."""
