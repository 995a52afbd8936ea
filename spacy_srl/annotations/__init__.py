"""The annotations that users read from a Doc and write to it: frames, events and candidates."""
