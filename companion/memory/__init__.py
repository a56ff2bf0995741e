"""Facts on cards, the journal of their changes, and the search over them and past messages."""
