"""What another program does to a local server. Each is done, not merely begun, when it returns."""

import subprocess
import sys
from contextlib import contextmanager

import psutil

from ise_graph.server import process


def kill(server):
    """A killed Java holds its port and its store for a moment longer."""
    java = psutil.Process(server.status()["pid"])
    java.kill()
    process.end(java)


@contextmanager
def running(script):
    """A program that has run this script, and stays until the block ends."""
    command = [sys.executable, "-uc", f"{script}; print('done'); input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as program:
        try:
            assert program.stdout.readline() == "done\n"
            yield
        finally:
            program.kill()


def connecting(server):
    """A script that logs in. The server has then accepted the connection, and does not time it out."""
    password = f"open({str(server.folder.password_file)!r}, encoding='utf-8').read().strip()"
    driver = f"neo4j.GraphDatabase.driver({server.status()['uri']!r}, auth=('neo4j', {password}))"
    return f"import neo4j; driver = {driver}; driver.verify_connectivity()"
