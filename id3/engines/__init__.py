"""Tables larger than memory. An engine reads and schedules; the in-memory code does the rest."""
