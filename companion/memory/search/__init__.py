"""One search over facts, messages and documents: read the question, gather candidates, weigh them."""
