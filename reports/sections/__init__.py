"""One module for each section of a report. A section words a result and computes nothing."""
