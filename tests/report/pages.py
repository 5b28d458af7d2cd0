"""What the report's tests share: their corpus's words, a report's data, and the browsers."""

import base64
import gzip
import json
import os
import re
import shutil

import pytest

MARKUP = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>"
SUBJECTS = {
    "money $\\frac$": "loan interest credit deposit teller account mortgage savings",
    "<i>nature</i>": "river muddy reeds heron flooded willow fishing shore",
    "航空": "turn wings pilot angle roll steep runway glide",
}
SHARED = "today often little constructor __proto__ maybe seen place"
GROUPS = ("money $\\frac$", "<i>nature</i>")


def unpacked(html):
    return json.loads(gzip.decompress(base64.b64decode(re.search(rb'octet-stream">([^<]*)', html)[1])))


def installed(variable, names):
    path = os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"No {names[0]}: put it on PATH, or set {variable}.")
    return path
