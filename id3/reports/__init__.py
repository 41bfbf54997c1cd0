"""What is said about a tree: its working, its summary, and how good it is."""
