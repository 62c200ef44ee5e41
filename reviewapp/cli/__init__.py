"""The reviewapp command."""
