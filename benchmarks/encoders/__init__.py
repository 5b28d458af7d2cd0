"""Teach the two default encoders."""
