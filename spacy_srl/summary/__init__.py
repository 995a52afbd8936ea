"""The summary of a corpus: its actors, their actions, and the tables, graph and page of these."""
