"""Tables in memory to small integer codes."""
