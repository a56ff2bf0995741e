"""Brings in what people have elsewhere: chat exports and documents."""
