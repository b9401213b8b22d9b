"""Learners, ensembles and the preparation of their features."""
