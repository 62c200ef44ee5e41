"""Graders, grades, pending grading and judge endpoints."""
