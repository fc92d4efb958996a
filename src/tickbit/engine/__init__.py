"""The compiled tick engine behind `simulate`."""
