"""What a ruleset's `Teller` shares with stories and explanations: words, and a log's ledger."""
