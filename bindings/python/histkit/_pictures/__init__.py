"""Plots, and the pictures that notebooks show."""
