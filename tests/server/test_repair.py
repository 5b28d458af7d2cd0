import psutil
import pytest

import ise_graph as ise
from ise_graph.errors import StateError
from ise_graph.server import process


@pytest.mark.slow
def test_commits_behind_damage_in_the_log_are_dropped_only_when_asked(local_server):
    with ise.connect() as db:
        db.query("CREATE (:Note {text: 'kept'})")
        number, size = local_server.folder.commits()
        db.query("CREATE (:Note {text: 'damaged'})")
        db.query("CREATE (:Note {text: 'behind'})")
    java = psutil.Process(ise.Server().status()["pid"])
    java.kill()
    process.end(java)
    with (local_server.folder.data / f"transactions/neo4j/neostore.transaction.db.{number}").open(
        "r+b"
    ) as log:
        log.seek(size + 16)
        log.write(b"\xff" * 32)
    with pytest.raises(StateError, match="ise server start --repair"):
        ise.connect()
    assert ise.Server().start(repair=True)["state"] == "running"
    with ise.connect() as db:
        assert db.query("MATCH (n:Note) RETURN n.text AS text")["text"].tolist() == ["kept"]
