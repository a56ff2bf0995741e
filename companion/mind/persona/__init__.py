"""The character that the companion grows, around a core that only the user changes."""
