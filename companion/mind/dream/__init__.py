"""The nightly cycle."""
