"""The rulesets that come with Affray."""
