"""The kinds of destination, each of which knows how to send one thing. What is owed, and when, is not their concern."""
