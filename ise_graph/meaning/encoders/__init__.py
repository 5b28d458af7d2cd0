"""Pretrained models: fetched, converted to 8 bits, and run. Their libraries are imported on first use."""
