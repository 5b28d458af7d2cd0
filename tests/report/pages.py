"""What the report's tests share: their corpus's words, and a report's data."""

import base64
import gzip
import json
import re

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
