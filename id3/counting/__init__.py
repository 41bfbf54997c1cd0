"""Rows to counts: in memory, or inside a query engine."""
