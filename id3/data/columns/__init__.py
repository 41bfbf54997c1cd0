"""The rules for columns: what each one holds, and its codes. See docs/columns.md."""
