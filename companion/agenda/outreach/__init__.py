"""Writing first, on the topics that the user has asked for."""
