"""One Processing algorithm to a file, and what they share."""
