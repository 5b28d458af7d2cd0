"""Rebuild the weights in ise_graph/meaning/encoders/weights/. Needs the `transformers` extra.

    python -m benchmarks.encoders.train DATA english|multilingual [--wordnet /usr/share/wordnet]

DATA has senses/semcor and senses/am2ico. WordNet 3.0 is Debian's package wordnet-base.
"""

import argparse
import random
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch.nn import functional

from benchmarks.encoders import senses
from benchmarks.encoders.adapter import Adapter
from ise_graph.meaning.encoders.choosing import BASES, WEIGHTS
from ise_graph.meaning.encoders.model import SIZE
from ise_graph.meaning.passages import SHORTEST

DEFINING = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", 6
SETTINGS = {
    "english": {"frozen": 3, "epochs": 2.0, "rate": 0.001},
    "multilingual": {"frozen": 3, "epochs": 1.0, "rate": 0.0015},
}
RANK = 32
DISGUISED = 0.08  # of the tagged words
BATCH = 1200  # pieces
OTHERS = 8  # mentions of its lemma that a mention is held against


def definition_vectors(synsets, cache):
    """A unit vector for each synset: its definition's, with those of its neighbors in WordNet."""
    if not cache.exists():
        model = Adapter(*DEFINING)
        texts = [f"{', '.join(s.lemmas[:3])}: {s.definition}".replace("_", " ") for s in synsets.values()]
        pieces = [found.ids for found in model.tokenizer.encode_batch(texts)]
        vectors = torch.zeros(len(texts), model.words.shape[1])
        with torch.no_grad():
            for batch in batches(range(len(texts)), lambda row: len(pieces[row])):
                whole = [(place, 0, len(pieces[row])) for place, row in enumerate(batch)]
                vectors[batch] = model([pieces[row] for row in batch], whole)
        np.save(cache, vectors.numpy())
    own, rows = functional.normalize(torch.tensor(np.load(cache))), {key: n for n, key in enumerate(synsets)}
    near = [own[[rows[key] for key in s.near] or [n]].mean(0) for n, s in enumerate(synsets.values())]
    vectors = own + 0.6 * torch.stack(near)
    return functional.normalize(vectors - vectors.mean(0))


def batches(items, length):
    """Of about one length each, so that little is padding."""
    found = [[]]
    for item in sorted(items, key=length):
        if (len(found[-1]) + 1) * length(item) > BATCH:
            found.append([])
        found[-1].append(item)
    return found


def joined(tagged):
    """Short sentences join the next, as they do in a corpus's passages."""
    text, targets = "", []
    for sentence in tagged:
        targets += [(lemma, a + len(text), b + len(text), key) for lemma, a, b, key in sentence.targets]
        text += sentence.text + " "
        if len(text) >= SHORTEST:
            yield senses.Tagged(text, targets)
            text, targets = "", []


class Lessons:
    """Tagged mentions, and what is known of each pair of one lemma."""

    def __init__(self, tagged, synsets, definitions, tokenizer):
        rows, self.definitions = {key: n for n, key in enumerate(synsets)}, definitions
        choices, self.passages, lemmas, golds = senses.senses_of(synsets), [], [], []
        for (_, targets), encoding in zip(
            tagged, tokenizer.encode_batch([t.text for t in tagged]), strict=True
        ):
            marks = []
            for lemma, start, end, key in targets:
                if not senses.is_held_out(lemma) and (span := senses.pieces_of(encoding, start, end)):
                    marks.append((*span, len(golds)))
                    lemmas.append(lemma)
                    golds.append(rows[key])
            if marks:
                self.passages.append((encoding.ids, marks))
        self.lemmas, self.golds = lemmas, torch.tensor(golds)
        self.members = defaultdict(lambda: defaultdict(list))
        for mention, (lemma, gold) in enumerate(zip(lemmas, golds, strict=True)):
            self.members[lemma][gold].append(mention)
        self.choices = {
            lemma: list({*(rows[key] for key in choices.get(lemma, ())), *own})
            for lemma, own in self.members.items()
        }
        self.drawn = {
            lemma: (list(own.values()), np.cumsum([len(m) ** 0.5 for m in own.values()]).tolist())
            for lemma, own in self.members.items()
        }
        counts = torch.tensor(
            [len(self.members[lemma][gold]) for lemma, gold in zip(lemmas, golds, strict=True)]
        )
        self.weights = counts**-0.5
        self.files = torch.tensor([synset.file for synset in synsets.values()])
        same = [(rows[key], rows[other]) for key, synset in synsets.items() for other in synset.same]
        self.same = torch.tensor(sorted({a << 20 | b for pair in same for a, b in (pair, pair[::-1])}))
        self.words = [ids[a:b] for ids, marks in self.passages for a, b, _ in marks]

    def alike(self, a, b):
        """From 0 to 1, whether a reader takes two synsets for one meaning. WordNet parts far more finely."""
        near = (self.definitions[a] * self.definitions[b]).sum(-1) + 0.2 * (self.files[a] == self.files[b])
        keys = a << 20 | b
        linked = self.same[torch.searchsorted(self.same, keys).clamp(max=len(self.same) - 1)] == keys
        return torch.where((a == b) | linked, 1, ((near - 0.55) / 0.5).clamp(0, 0.8))

    def others(self, mention):
        groups, weights = self.drawn[self.lemmas[mention]]
        return [random.choice(group) for group in random.choices(groups, cum_weights=weights, k=OTHERS)]

    def disguised(self, passage, rate):
        """Some words become others and keep their tags, so that a use in no dictionary is still read."""
        ids, marks = passage
        new, moved, done = [], [], 0
        for first, last, mention in sorted(marks):
            if first >= done:
                word = random.choice(self.words) if random.random() < rate else ids[first:last]
                new += ids[done:first]
                moved.append((len(new), len(new) + len(word), mention, word != ids[first:last]))
                new, done = new + word, last
        return new + ids[done:], moved


def linked_pairs(data, tokenizer):
    """AM2iCo's pairs of an English use and one in another language, each cut to a passage."""
    found = []
    for row in senses.rows(data / "senses/am2ico.jsonl.xz"):
        sides = []
        for text, start, end in (row["a"], row["b"]):
            encoding = tokenizer.encode(text[(low := max(start - 100, 0)) : end + 100])
            if span := senses.pieces_of(encoding, start - low, end - low):
                first, ids = max(span[0] - 12, 1), encoding.ids
                kept = [ids[0], *ids[first : min(span[1] + 12, len(ids) - 1)], ids[-1]]
                sides.append((kept, span[0] - first + 1, span[1] - first + 1))
        if len(sides) == 2:
            found.append((*sides, float(row["same"])))
    return found


def closeness(cosines):
    """The logit that two mentions mean the same. It is the same for every word, so one distance parts all."""
    return 10 * (cosines - 0.6)


def tagged_loss(model, lessons, batch, bank):
    batch = [lessons.disguised(passage, DISGUISED) for passage in batch]
    marks = [(row, *mark) for row, (_, own) in enumerate(batch) for mark in own]
    vectors = model.vectors([ids for ids, _ in batch], [mark[:3] for mark in marks])
    mentions, plain = [mark[3] for mark in marks], torch.tensor([not mark[4] for mark in marks])
    golds, weights = lessons.golds[mentions], lessons.weights[mentions]

    # Against definitions: those of its own lemma, and all in the batch.
    choices = [lessons.choices[lessons.lemmas[mention]] for mention in mentions]
    owners = torch.repeat_interleave(torch.tensor(list(map(len, choices))))
    flat = torch.tensor([synset for own in choices for synset in own])
    synsets, columns = flat.unique(return_inverse=True)
    logits = 14 * vectors @ functional.normalize(model.definitions(lessons.definitions[synsets])).T
    alike, is_gold = lessons.alike(golds[owners], flat), flat == golds[owners]
    rivals = torch.full_like(logits, -1e4)
    rivals[owners, columns] = torch.where(is_gold, 0, (1.0001 - alike).log())
    right = columns[is_gold]
    loss = functional.cross_entropy(logits + rivals, right, reduction="none")
    loss = loss + 0.3 * functional.cross_entropy(logits + rivals * (rivals > -1e3), right, reduction="none")

    # Against other mentions of its lemma, as they were last seen.
    others = torch.tensor([lessons.others(mention) for mention in mentions])
    known = bank[others].any(-1) & (others != torch.tensor(mentions)[:, None]) & plain[:, None]
    cosines = (vectors[:, None] * bank[others]).sum(-1)
    wanted = lessons.alike(golds[:, None].expand_as(others), lessons.golds[others])
    pairs = functional.binary_cross_entropy_with_logits(closeness(cosines), wanted, reduction="none")
    loss = loss + 2 * (pairs * known).mean(1)
    bank[torch.tensor(mentions)[plain]] = vectors.detach()[plain]
    return (loss * weights).sum() / weights.sum() * min(len(marks) / 100, 1) ** 0.5


def linked_loss(model, batch):
    sides = [pair[side] for side in (0, 1) for pair in batch]
    vectors = model.vectors([ids for ids, _, _ in sides], [(n, a, b) for n, (_, a, b) in enumerate(sides)])
    (ours, theirs), same = vectors.chunk(2), torch.tensor([pair[2] for pair in batch])
    cosines = ours @ theirs.T
    among = functional.cross_entropy(14 * cosines, torch.arange(len(batch)), reduction="none")
    return (
        0.5 * functional.binary_cross_entropy_with_logits(closeness(cosines.diag()), same)
        + 0.3 * (among * same).mean()
    )


@torch.no_grad()
def start_projections(model, lessons):
    """Mentions start in the directions where the base model's differ most, and definitions beside them."""
    states, golds = [], []
    for batch in batches(random.sample(lessons.passages, 2000), lambda passage: len(passage[0])):
        marks = [(row, *mark) for row, (_, own) in enumerate(batch) for mark in own]
        states.append(model([ids for ids, _ in batch], [mark[:3] for mark in marks]))
        golds += [lessons.golds[mark[3]] for mark in marks]
    states, defined = torch.cat(states), lessons.definitions[torch.stack(golds)]
    spreads, directions = torch.linalg.eigh(states.T.cov())
    weight = directions.T[-SIZE:] * (spreads[-SIZE] / spreads[-SIZE:, None]) ** 0.25 * 2
    model.projection.weight[:], model.projection.bias[:] = weight, -weight @ states.mean(0)
    ridge = defined.T @ defined + 3 * torch.eye(defined.shape[1])
    model.definitions = torch.nn.Linear(defined.shape[1], SIZE, bias=False)
    model.definitions.weight[:] = torch.linalg.solve(
        ridge, defined.T @ functional.normalize(model.projection(states))
    ).T


def train(options):
    random.seed(options.seed)
    torch.manual_seed(options.seed)
    synsets = senses.wordnet(options.wordnet)
    definitions = definition_vectors(synsets, options.definitions)
    torch.manual_seed(options.seed)
    model = Adapter(*BASES[options.encoder], options.frozen, RANK, SIZE)
    tagged = [*joined(senses.semcor(options.data)), *senses.examples(synsets)]
    lessons = Lessons(tagged, synsets, definitions, model.tokenizer)
    start_projections(model, lessons)
    pairs = linked_pairs(options.data, model.tokenizer) if options.encoder == "multilingual" else []
    steps = []
    for _ in range(int(np.ceil(options.epochs))):
        random.shuffle(lessons.passages)
        random.shuffle(pairs)
        epoch = [("tagged", batch) for batch in batches(lessons.passages, lambda passage: len(passage[0]))]
        if pairs:
            some = pairs[: len(pairs) // 3]
            epoch += [
                ("linked", batch) for batch in batches(some, lambda p: 2 * max(len(p[0][0]), len(p[1][0])))
            ]
        steps += random.sample(epoch, len(epoch))
    steps = steps[: int(len(epoch) * options.epochs)]
    optimizer = torch.optim.AdamW(
        [p for p in model.parameters() if p.requires_grad],
        options.rate,
        (0.9, 0.98),
        weight_decay=0,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: min((n + 1) / 40, 1 - n / len(steps)))
    bank, losses, started = torch.zeros(len(lessons.golds), SIZE), [], time.monotonic()
    for step, (kind, batch) in enumerate(steps, 1):
        loss = tagged_loss(model, lessons, batch, bank) if kind == "tagged" else linked_loss(model, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if step % 100 == 0:
            print(
                f"{step} of {len(steps)}: {np.mean(losses[-100:]):.3f}, {time.monotonic() - started:.0f} s",
                flush=True,
            )
    save_file(model.shipped(), options.output or WEIGHTS / f"{options.encoder}.safetensors")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("encoder", choices=BASES)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument(
        "--definitions", type=Path, default=Path("definitions.npy"), help="kept for next time"
    )
    parser.add_argument("--output")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    train(argparse.Namespace(**vars(options), **SETTINGS[options.encoder]))


if __name__ == "__main__":
    main()
