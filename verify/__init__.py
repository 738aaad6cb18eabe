"""verify.html: the audit and the replay in one file, for anyone with a browser."""
