"""Measurements, each run as `python -m benchmarks.<name>`. docs/benchmarks.md has the current figures."""
