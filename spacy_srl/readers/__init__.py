"""Reading of input records from plain text, JSON, CSV, Excel, Parquet and `.spacy` files."""
