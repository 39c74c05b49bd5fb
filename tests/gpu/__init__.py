"""One visit to a GPU, which answers every question that only a GPU can: ``make gpu-test``."""
