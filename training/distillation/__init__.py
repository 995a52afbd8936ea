"""The commands that train, export and package teacher and student networks."""
