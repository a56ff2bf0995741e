"""The ways in and out: transport and rendering, with no feature logic."""
