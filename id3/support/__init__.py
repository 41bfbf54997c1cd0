"""Small tools that know nothing of decision trees."""
