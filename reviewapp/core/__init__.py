"""The product's rules as plain functions: no Django, network or clock."""
