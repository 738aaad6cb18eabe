"""Working with recorded fights: scenarios, audits, explanations and the replay page."""
