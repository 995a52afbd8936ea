"""PropBank's roles and rolesets."""
