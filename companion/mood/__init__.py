"""The mood diary: its entries, the agent and the wizard that write them, and what they add up to."""
