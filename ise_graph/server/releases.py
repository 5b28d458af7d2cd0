"""The Neo4j releases that the local server can run."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from ise_graph.runtime.errors import InputError, StateError, listing

VARIABLE = "ISE_NEO4J_VERSION"


@dataclass(frozen=True)
class Release:
    """One pinned version. Versions of the same ``line`` open each other's data."""

    line: str
    version: str
    main_class: str
    settings: dict[str, str] = field(default_factory=dict)

    def checksums(self) -> dict[str, str]:
        """Each jar's path in a Maven repository, and its SHA-256."""
        listed = Path(__file__).parent / "checksums" / f"{self.version}.sha256"
        return {path: digest for digest, path in map(str.split, listed.read_text("ascii").splitlines())}


DEFAULT = Release("5.26", "5.26.30", "org.neo4j.server.CommunityEntryPoint")
_LATEST = Release(
    "2026",
    "2026.08.1",
    "org.neo4j.server.Neo4jCommunity",
    {
        "db.query.default_language": "CYPHER_25",
        "dbms.fleet_manager.enabled": "false",
        "server.fleet_discovery.enabled": "false",  # on by default, and broadcasts on the LAN
    },
)
_RELEASES = {release.line: release for release in (DEFAULT, _LATEST)}


def choose_release(folder: Path, written_by: str | None) -> Release:
    """The release for a data folder: the line that wrote it, else the one asked for, else the default."""
    asked = os.environ.get(VARIABLE)
    if asked and asked not in _RELEASES:
        raise InputError(f"{VARIABLE} must be one of {listing(_RELEASES)}, not {asked!r}.")
    if written_by is None:
        return _RELEASES[asked] if asked else DEFAULT
    if written_by not in _RELEASES:
        raise StateError(
            f"The data in {folder} was written by Neo4j {written_by!r}, which this ise-graph cannot run. "
            "Upgrade ise-graph, or set ISE_HOME to another folder."
        )
    if asked and asked != written_by:
        raise StateError(
            f"The data in {folder} belongs to Neo4j {written_by}, but {VARIABLE} asks for {asked}. "
            f"Unset {VARIABLE}, or set ISE_HOME to another folder."
        )
    return _RELEASES[written_by]
