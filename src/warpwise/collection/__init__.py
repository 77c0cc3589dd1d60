"""Comparing and searching whole collections."""
