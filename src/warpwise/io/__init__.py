"""Recordings in and tables out."""
