"""Times as people type them, and the arithmetic of their repetition."""
