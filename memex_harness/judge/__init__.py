"""Question to answer: the engines, the routing between them, and the gate on their confidence."""
