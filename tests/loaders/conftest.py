import pytest


@pytest.fixture
def reviews():
    """(text, label) pairs with the marks that trip readers: commas, semicolons, quotes and accents."""
    return [
        ("The café was lovely, and the staff were kind", "pos"),
        ('I didn\'t like the "special" soup at all', "neg"),
        ("Cold fries; slow service and a rude waiter", "neg"),
        ("Best crème brûlée I have had in years", "pos"),
        ("We will not be coming back here again", "neg"),
        ("Lovely terrace with a view of the river", "pos"),
    ]


@pytest.fixture
def save(tmp_path):
    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def pairs():
    """Reads a source, and gives its (text, label) pairs."""
    from ise_graph import read

    return lambda source, **options: [(d.text, d.label) for d in read(source, **options).documents]
