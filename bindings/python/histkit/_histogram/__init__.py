"""The histogram class, a module for each group of its methods."""
