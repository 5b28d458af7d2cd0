"""Files, frames and iterables to documents. Installed as ``ise_graph.loaders``."""
