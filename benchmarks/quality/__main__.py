"""Measure what is not yet in the cache, and print the tables of docs/quality.md.

A run that is stopped goes on where it was. After a change to the code, use a new cache folder.
"""

import argparse
import json
import sys
import time
from fnmatch import fnmatch
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.quality.plan import plan
from benchmarks.quality.workspace import Workspace


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with 20ng/, mr/ and the other corpora")
    parser.add_argument("only", nargs="*", default=["*"], help="patterns, such as 'mr/*', run in this order")
    parser.add_argument("--cache", type=Path, default=user_cache_path("ise-graph") / "quality")
    parser.add_argument("--validation", action="store_true", help="score on a part of each training split")
    parser.add_argument("--figure", type=Path, help="draw F1 against the number of topics into this file")
    arguments = parser.parse_args()
    space = Workspace(arguments.data, arguments.cache, arguments.validation)
    steps = plan(space)
    paths = {name: space.path(f"results/{name}.json") for name in steps}
    for name in (name for pattern in arguments.only for name in steps if fnmatch(name, pattern)):
        if not paths[name].exists():
            started = time.process_time()
            result = json.dumps(steps[name]())
            space.write(paths[name], result.encode())
            print(f"{name} ({time.process_time() - started:.0f} s of CPU): {result}", file=sys.stderr)

    from benchmarks.quality import tables

    results = {name: json.loads(path.read_text()) for name, path in paths.items() if path.exists()}
    print(tables.markdown(results))
    if arguments.figure:
        tables.draw_figure_2(results, arguments.figure)


if __name__ == "__main__":
    main()
