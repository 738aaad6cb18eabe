"""The vocabulary: commands and events, their encoding, the hash chain, and stores."""
