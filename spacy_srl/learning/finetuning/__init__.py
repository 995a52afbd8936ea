"""Fine-tuning of an exported model on a user's annotations."""
