"""Files as rows of text, for games and class lists alike."""
