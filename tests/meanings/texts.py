"""Model-written sentences with two meanings of "bank", and made-up documents on two topics."""

import numpy as np

MONEY = [
    "She opened a savings account at the bank last week.",
    "The bank refused to lend him any more money.",
    "Our bank charges a fee for every cash withdrawal.",
    "He asked the bank for a loan to buy a house.",
    "The bank raised the interest on its mortgages.",
    "I deposited the cheque at my bank this morning.",
    "A large bank lost money on bad loans.",
    "The bank froze her credit card after the fraud.",
    "They owe the bank more money than they earn.",
    "Customers of the bank can now pay their bills online.",
]
RIVER = [
    "We sat on the bank of the river and fished.",
    "Reeds grew along the muddy bank of the stream.",
    "The canoe drifted toward the far bank of the river.",
    "He climbed the steep bank above the creek.",
    "The village lies on the north bank of the Thames.",
    "An otter slid down the grassy bank into the water.",
    "They swam across the river to the opposite bank.",
    "Willows lean over the left bank of the canal.",
]
TOPICS = (
    ["loan", "money", "interest", "account", "credit", "cash", "fee", "debt", "savings", "cheque"],
    ["river", "water", "mud", "reeds", "fish", "boat", "stream", "shore", "otter", "willow"],
)


def documents(counts, seed=0):
    """So many documents on each topic, with "bank" in the middle, and the topic of each."""
    random, topics = np.random.default_rng(seed), np.repeat([0, 1], counts)
    words = [random.choice(TOPICS[topic], 12) for topic in topics]
    return [" ".join([*own[:6], "bank", *own[6:]]) for own in words], topics
