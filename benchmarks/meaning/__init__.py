"""The quality and the speed of meanings."""
