"""What every layer stands on: errors, progress, settings, and the programs that come from conda-forge."""
