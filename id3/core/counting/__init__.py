"""From rows to counts, which are all that ID3 needs. The tricks for speed live here."""
