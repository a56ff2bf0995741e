"""The mood diary: its vocabulary, its entries and the agent that writes them."""
