"""Maps: a model's prediction for every cell and day of a grid, and how far each can be trusted."""
