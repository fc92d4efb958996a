"""Plain immutable data: problems, generators, schedules and the checks on user input."""
