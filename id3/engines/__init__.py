"""Fitting inside a query engine: DuckDB or Spark."""
