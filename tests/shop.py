"""A small generated corpus in which "light" has three meanings."""

import numpy as np
import pandas as pd

SUBJECTS = {
    "lamps": (["light", "bright", "bulb", "glow"], ["cord", "plug", "switch", "socket"]),
    "bags": (["light", "weight", "carry", "flimsy"], ["zip", "pocket", "strap", "lining"]),
    "1984": (["light", "beer", "calorie"], ["bottle", "crate", "deposit", "2001"]),
}
SHARED = ["price", "order", "delivery", "refund"]


def reviews(count=240, seed=0):
    random = np.random.default_rng(seed)
    rows = []
    for row in range(count):
        product = list(SUBJECTS)[row % 3 if row % 5 else 0]
        words = [*SUBJECTS[product], SHARED][random.integers(3)]
        rows.append((f"r{row}", " ".join(random.choice(words, 12)), product))
    rows.append(("rare", "A delight: the Light flickers, and it flickers again.", "lamps"))
    return pd.DataFrame(rows, columns=["id", "body", "product"])
