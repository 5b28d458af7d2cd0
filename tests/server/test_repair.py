import pytest

import ise_graph as ise
from ise_graph.errors import IseError, StateError
from tests.faults.jobs import wide
from tests.server.others import kill


def killed(server):
    """Kills the server, and gives its newest transaction log."""
    kill(server)
    return server.folder.data / f"transactions/neo4j/neostore.transaction.db.{server.folder.commits()[0]}"


@pytest.mark.slow
def test_commits_behind_damage_in_the_log_are_dropped_only_when_asked(local_server):
    with ise.connect() as db:
        db.write("CREATE (:Note {text: 'kept'})")
        _, size = local_server.folder.commits()
        db.write("CREATE (:Note {text: 'damaged'})")
        db.write("CREATE (:Note {text: 'behind'})")
    with killed(local_server).open("r+b") as log:
        log.seek(size + 16)
        log.write(b"\xff" * 32)
    with pytest.raises(StateError, match="ise server start --repair"):
        ise.connect()
    assert ise.Server().start(repair=True)["state"] == "running"
    with ise.connect() as db:
        assert db.query("MATCH (n:Note) RETURN n.text AS text")["text"].tolist() == ["kept"]


@wide
@pytest.mark.slow
def test_damage_that_reads_as_a_huge_length_is_repaired_too(local_server):
    data = bytes(range(100, 200))
    with ise.connect() as db:
        db.write("CREATE (:Note {text: 'kept'})")
        db.write("CREATE (:Note {text: 'damaged', data: $data})", data=data)
    log = killed(local_server)
    content = bytearray(log.read_bytes())
    at = content.index(data) - 15  # back over the array's header and the next block, to the record's length
    assert content[at : at + 4] == (len(data) + 3).to_bytes(4, "little")
    content[at : at + 4] = (2**31 - 100).to_bytes(4, "little")
    log.write_bytes(content)
    with pytest.raises(IseError, match="ise server start --repair"):
        ise.connect()
    assert ise.Server().start(repair=True)["state"] == "running"
    with ise.connect() as db:
        assert db.query("MATCH (n:Note) RETURN n.text AS text")["text"].tolist() == ["kept"]
