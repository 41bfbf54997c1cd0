"""Everything round the recursion: running it, cutting its tree back, and validating it."""
