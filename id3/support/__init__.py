"""Small general tools that know nothing about decision trees or tables."""
