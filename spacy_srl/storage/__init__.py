"""Store results as plain records in `Doc.user_data`, and decode them."""
