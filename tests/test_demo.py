from ise_graph.corpus.demo import _prose

DOCSTRING = """Find the `degree` of a node.

Parameters
----------
graph : Graph or None
    The graph to look in.

Examples
--------
Count the edges first:

>>> degree(graph)
one two three

References
----------
A book about graphs.
"""


def test_only_the_prose_of_a_docstring_is_kept():
    assert list(_prose(DOCSTRING)) == [
        "Find the degree of a node.",
        "The graph to look in.",
        "Count the edges first:",
    ]
