"""Where the release's artefacts are, and what it recorded of them."""

import json
from pathlib import Path

ARTEFACTS = Path(__file__).parent / "artefacts"
SHOP = ARTEFACTS / "shop.csv"
RECORDED = json.loads((ARTEFACTS / "recorded.json").read_text(encoding="utf-8"))
