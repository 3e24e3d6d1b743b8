"""Histograms of other libraries, in and out."""
