"""The web interface: pages rendered on the server, and the chat as a channel."""
