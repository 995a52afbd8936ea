"""Option validation, model loading, and the threads that run the stages."""
