"""The paper: the two networks, their trainer, and the vectors of senses."""
