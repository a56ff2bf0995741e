"""Tools, agents, the one loop that runs them, and its traces."""
