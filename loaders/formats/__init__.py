"""One format a file. Each reads into a Table; ``files.py`` chooses among them."""
