"""Show the step-by-step calculation of each entropy and gain in a tree."""
