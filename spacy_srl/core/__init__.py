"""The data structures that the stages exchange, and utilities that any other package may import."""
