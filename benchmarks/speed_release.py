"""`ise run` on 20 Newsgroups, against another checkout's, in one run.

    python benchmarks/speed_release.py DATA OTHER_ISE

DATA holds 20ng/train.jsonl.xz, and OTHER_ISE is the `ise` command of the checkout to compare with. Both do
the whole job on a server that has never run. Then this one does it with --compact, beside another corpus.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

OWN = [sys.executable, "-m", "ise_graph"]
RELATIONSHIPS = "MATCH (:IseSense {corpus: 'news'})-[r]->() RETURN count(r) AS stored"


@contextmanager
def in_new_home(command):
    """Gives a function that runs a command on a throwaway local server, and returns its JSON."""
    hidden = ("NEO4J_", *(() if command is OWN else ("PYTHONPATH",)))
    environment = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    with tempfile.TemporaryDirectory() as home:

        def ise(*arguments):
            words = [*command, *map(str, arguments), "--json"]
            return json.loads(subprocess.check_output(words, env=environment | {"ISE_HOME": home}))

        try:
            yield ise
        finally:
            ise("server", "stop")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("other", type=Path)
    options = parser.parse_args()
    job = ["run", options.data / "20ng/train.jsonl.xz", "--name", "news", "--text", "text", "--id", "id"]
    rows = []
    for title, command, more in (
        ("the other, on an empty server", [options.other], []),
        ("this, on an empty server", OWN, ["--no-meanings"]),
        ("this, compact, beside another corpus", OWN, ["--no-meanings", "--compact"]),
    ):
        with in_new_home(command) as ise, tempfile.TemporaryDirectory() as folder:
            if "--compact" in more:
                small = Path(folder, "small.csv")
                small.write_text("text,label\nlight lamp light,lamps\nlight bag light,bags\n")
                ise("load", small)
            started = time.perf_counter()
            summary = ise(*job, *more)
            seconds = time.perf_counter() - started
            rows.append((title, seconds, ise("query", RELATIONSHIPS)[0]["stored"], summary["fingerprint"]))
    for title, seconds, stored, fingerprint in rows:
        ratios = f"{seconds / rows[0][1]:.2f} of the time, {stored / rows[0][2]:.2f} of the relationships"
        print(f"{title:38}{seconds:6.0f} s {stored:12,}  {ratios}, network {fingerprint[:8]}")


if __name__ == "__main__":
    main()
