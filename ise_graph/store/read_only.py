"""Telling from its plan whether the user's statement only reads.

A read transaction is not enough. It ends other transactions and runs administration procedures, and it
refuses only a write that happens, while one that matched nothing today may tomorrow.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import neo4j

from ise_graph.runtime.errors import InputError
from ise_graph.store.statements import statement

_COMMENT = r"//[^\n]*\n|/\*.*?\*/"
_PROFILE = re.compile(rf"\A((?:\s|{_COMMENT}|CYPHER|\d|\w+\s*=\s*\w+)*+)PROFILE\b", re.IGNORECASE | re.DOTALL)
_SHOW = re.compile(rf"(?:\s|{_COMMENT}|CYPHER|\d)*+SHOW\b", re.IGNORECASE | re.DOTALL)
# Neo4j gives these the same mode as the procedures that kill connections.
_INFORMING = re.compile(r"dbms\.(components|info|list\w+|showCurrentUser)")


def require_read_only(
    runner: neo4j.Session | neo4j.Transaction, cypher: str, parameters: Mapping[str, Any], refusal: str
) -> None:
    """``refusal`` is the error's message, with {} for what the statement does."""
    explained = runner.run("EXPLAIN " + _PROFILE.sub(r"\1", cypher), dict(parameters)).consume()
    steps = list(_steps(explained.plan or {}))
    called = {details.partition("(")[0] for operator, details in steps if operator == "ProcedureCall"}
    if any(operator == "TerminateTransactions" for operator, _ in steps):
        raise InputError(refusal.format("ends transactions"))
    if doubtful := sorted(name for name in called if not _INFORMING.fullmatch(name)):
        reading = runner.run(statement("database/reading_procedures")).value()
        if others := [name for name in doubtful if name not in reading]:
            raise InputError(refusal.format(f"calls {others[0]}, which writes or administers"))
    informs = explained.query_type == "s" and (called or _SHOW.match(cypher))
    if explained.query_type != "r" and not informs:
        raise InputError(refusal.format("writes"))


def _steps(plan: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield plan.get("operatorType", "").partition("@")[0], plan.get("args", {}).get("Details", "")
    for child in plan.get("children", ()):
        yield from _steps(child)
