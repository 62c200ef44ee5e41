"""The sample project and its simulated judge."""
