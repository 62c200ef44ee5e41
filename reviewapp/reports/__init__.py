"""Figures for the dashboard and the report. Reads only."""
