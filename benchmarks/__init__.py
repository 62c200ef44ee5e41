"""Timings of each feature through the page, the API and the command, on real servers with durable commits."""
