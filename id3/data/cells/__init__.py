"""Read the text of one cell as a category, a number, a date or a time."""
