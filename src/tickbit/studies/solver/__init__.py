"""The parts of `solve`: its temperatures, its searches, and the race that they share."""
