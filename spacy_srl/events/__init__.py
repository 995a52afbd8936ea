"""Rules that derive events from stored frames. `extraction` applies them in order."""
