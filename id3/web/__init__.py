"""The report and the calculator, which share their templates."""
