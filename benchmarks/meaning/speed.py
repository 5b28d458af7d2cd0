"""The time and memory of every word's meanings on 20 Newsgroups, against gensim's 5 epochs in the same run.

    python -m benchmarks.meaning.speed DATA [--documents 2000] [--keep NAME]

It runs the commands as a user would, on the Neo4j that they would use. Set ISE_CACHE to an empty folder, or
passages that were encoded before cost nothing. A sample of the documents shows how the time grows.
"""

import argparse
import json
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from gensim.models import Word2Vec

import ise_graph as ise


def command(*arguments):
    """Its JSON, and a line on its time and its peak resident memory."""
    started, peak, busy = time.monotonic(), 0, 0.0
    process = psutil.Popen([sys.executable, "-m", "ise_graph", *arguments, "--json"], stdout=subprocess.PIPE)
    while True:
        with suppress(psutil.Error):
            peak, busy = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        with suppress(subprocess.TimeoutExpired):
            output = process.communicate(timeout=0.1)[0]
            break
    if process.returncode:
        sys.exit(process.returncode)
    seconds = time.monotonic() - started
    print(
        f"{' '.join(arguments)}: {seconds:,.1f} s, {busy:,.1f} s of processor time, {peak / 1e9:.2f} GB",
        flush=True,
    )
    return json.loads(output), np.array([seconds, busy])


def gensim_seconds(corpus):
    """Skip-gram on the same tokens, as in benchmarks/speed.py."""
    texts = [
        own.tolist() for own in np.split(np.array(corpus.words, object)[corpus.tokens], corpus.offsets[1:-1])
    ]
    model = Word2Vec(sg=1, window=5, min_count=5, sample=0, shrink_windows=False, workers=psutil.cpu_count())
    model.build_vocab(texts)
    started = np.array([time.monotonic(), time.process_time()])
    model.train(texts, total_examples=len(texts), epochs=5)
    return np.array([time.monotonic(), time.process_time()]) - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="The folder that holds 20ng/.")
    parser.add_argument("--documents", type=int, help="Use a random sample of this many. Default: all.")
    parser.add_argument("--keep", metavar="NAME", help="Leave the corpus in the graph under this name.")
    options = parser.parse_args()
    frame = pd.concat(
        pd.read_json(options.data / f"20ng/{part}.jsonl.xz", lines=True) for part in ("train", "test")
    )
    frame = frame.reset_index().sample(options.documents or len(frame), random_state=0).sort_index()
    corpus = ise.read(frame[["text", "label"]], text="text", label="label", id=False)
    name = options.keep or f"meanings-{uuid.uuid4().hex[:8]}"
    with ise.connect() as db:
        graph = ise.run(corpus, name=name, db=db, compact=True, meanings=False)
        try:
            print("{documents:,} documents, {tokens:,} tokens".format_map(graph.status()), flush=True)
            summary, ours = command("meanings", name, "--all")
            print(
                "{meanings:,} meanings of {words:,} words, estimated at {estimated_seconds} s".format_map(
                    summary
                )
            )
            command("meanings", name, "drive")
            theirs = gensim_seconds(corpus)
            print("gensim: {:.0f} s, {:.0f} s of processor time".format(*theirs))
            print(
                "ours takes {:.1f} times its time, and {:.1f} times its processor time".format(*ours / theirs)
            )
        finally:
            if not options.keep:
                db.drop(name)


if __name__ == "__main__":
    main()
