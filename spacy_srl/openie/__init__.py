"""Open information extraction: rules that turn events into self-contained statements."""
