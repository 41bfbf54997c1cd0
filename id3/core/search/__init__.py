"""The search for the best small tree: what it minimises, how widely it looks, and the knapsack."""
