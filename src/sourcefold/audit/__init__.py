"""Checking a list of references against the catalogues."""
