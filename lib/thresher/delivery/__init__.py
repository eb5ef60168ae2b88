"""Briefings, alerts and destinations."""
