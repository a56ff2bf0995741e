"""The agents that work while nobody waits: learning, introspection, the dream and the persona."""
