"""Readers, the checked table, aggregation and the catalogue of data sets."""
