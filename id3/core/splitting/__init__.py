"""From counts to a decision: the best test of each attribute, and the choice among them."""
