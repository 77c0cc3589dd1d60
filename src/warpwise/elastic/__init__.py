"""Elastic matching of like channels: dynamic time warping and soft alignment."""
