"""Checks of a user's kernel or draws against an enumerated target. Read ``interface`` first."""
