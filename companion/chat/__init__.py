"""The turn: from a stored message to a stored reply, on any channel."""
