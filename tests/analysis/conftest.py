from tests.themes import generate  # noqa: F401
