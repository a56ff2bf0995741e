"""The one road to a model: it scrubs, routes, falls back and meters."""
