"""Agreement and error rates, each with its n and interval."""
