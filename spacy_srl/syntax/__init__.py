"""English syntax: word lists, morphology, head rules, chunks, noun phrases and verb groups."""
