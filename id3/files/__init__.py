"""Tables as people save them: reading them rightly, and writing results safely."""
