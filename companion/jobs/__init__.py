"""Everything that is owed later. SQLite records it; Redis only carries the ids."""
