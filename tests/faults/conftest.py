import uuid
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("tests.faults.jobs")


@pytest.fixture
def begin(tmp_path):
    """``begin(db, address, kind, trap)`` prepares a job and starts it. Its process ends with the test."""
    from tests.faults.jobs import TRAPS, Job
    from tests.faults.proxy import Proxy

    with ExitStack() as stack:

        def start(db, address, kind, trap=None, name=None):
            job = Job(kind, db, name or f"{kind}-{uuid.uuid4().hex[:8]}", tmp_path)
            job.start(Proxy(address.uri, trap or TRAPS[kind][0]), address)
            stack.callback(job.kill)
            return job

        yield start
