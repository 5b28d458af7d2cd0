from docs import make_api


def test_the_reference_says_what_the_docstrings_say():
    """After a change, run `uv run python docs/make_api.py`."""
    assert make_api.PAGE.read_text("utf-8") == make_api.page()
