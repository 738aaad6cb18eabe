"""Work on recorded fights: audits, stories, explanations, what-ifs, luck and the replay page."""
