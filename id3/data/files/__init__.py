"""Table files as people save them, read rightly."""
