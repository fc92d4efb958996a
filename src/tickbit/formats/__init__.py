"""Files and named graphs."""
