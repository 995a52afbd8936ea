"""The papers' four stages: parsing, pruning and identification, classification, inference."""
