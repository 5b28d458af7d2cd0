"""How long one word's meanings take on 20 Newsgroups, and the time and memory of storing every word's.

    python benchmarks/storing_meanings.py DATA [--documents 500] [--encoder corpus]

It runs the commands as a user would, on the Neo4j that they would use, in a corpus of its own.
"""

import argparse
import json
import lzma
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

import ise_graph as ise

LABELS = 3_000


def command(*arguments: str) -> tuple[str, str]:
    """Its output, and its time and peak resident memory."""
    started, peak, busy = time.monotonic(), 0, 0.0
    process = psutil.Popen([sys.executable, "-m", "ise_graph", *arguments], stdout=subprocess.PIPE, text=True)
    while True:
        with suppress(psutil.Error):
            peak, busy = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        with suppress(subprocess.TimeoutExpired):
            output = process.communicate(timeout=0.1)[0]
            break
    if process.returncode:
        sys.exit(process.returncode)
    return (
        output,
        f"{time.monotonic() - started:,.1f} s ({busy:,.0f} s of processor time), {peak / 1e9:.2f} GB",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="The folder that holds 20ng/.")
    parser.add_argument("--documents", type=int, help="Use a random sample of this many. Default: all.")
    parser.add_argument("--encoder", help="Default: the pretrained model.")
    parser.add_argument("--no-all", action="store_true", help="Only estimate the time of --all.")
    options = parser.parse_args()
    encoder = ["--encoder", options.encoder] if options.encoder else []

    rows = []
    for file in sorted((options.data / "20ng").glob("*.jsonl.xz")):
        with lzma.open(file, "rt", encoding="utf-8") as lines:
            rows += map(json.loads, lines)
    frame = pd.DataFrame(rows)[["text", "label"]]
    frame = frame.sample(options.documents or len(frame), random_state=0).sort_index()
    frame["many"] = [f"g{row % LABELS}" for row in range(len(frame))]
    name = f"meanings-{uuid.uuid4().hex[:8]}"
    with ise.connect() as db:
        graph = ise.load(frame, name=name, db=db, text="text", label="label", id=False, compact=True)
        try:
            graph.embed(samples=1_000_000)  # the meanings' vectors cost the same however good these are
            print("{documents:,} documents, {tokens:,} tokens, {words:,} words".format_map(graph.status()))
            estimate = json.loads(command("meanings", name, "--all", "--dry-run", "--json", *encoder)[0])
            print(f"--all, estimated: {estimate['estimated_seconds']:,} s with {estimate['encoder']}")
            for arguments in (["drive"], ["drive", "--by", "many"], ["would"]):
                _, cost = command("meanings", name, *arguments, *encoder)
                print(f"{' '.join(arguments)}: {cost}", flush=True)
            if not options.no_all:
                output, cost = command("meanings", name, "--all", "--json", *encoder)
                done = "{meanings:,} meanings of {words:,} words".format_map(json.loads(output))
                print(f"--all: {done} in {cost}")
        finally:
            db.drop(name)


if __name__ == "__main__":
    main()
