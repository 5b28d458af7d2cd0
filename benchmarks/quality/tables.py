"""The results as Markdown, with the paper's figures in parentheses."""

from statistics import mean

from benchmarks.quality import judged
from benchmarks.quality.classification import SENTIMENT, TOPICAL
from benchmarks.quality.plan import FIGURE_2_TOPICS, PRESETS

# Row -> its results' name, and the paper's micro-F1 on the corpora in the order of TOPICAL + SENTIMENT.
_SYSTEMS = {
    "BOW": ("paper-label-bow", (80.88, 82.37, 79.95, 75.27, 71.90, 79.51)),
    "LDA": ("paper-topic-lda", (70.17, 79.00, 74.61, 65.33, 56.74, 63.28)),
    "Skip-gram": ("paper-label-skip-gram", (76.82, 80.72, 77.92, 73.00, 67.05, 72.76)),
    "Skip-gram, stop words kept": ("default-label-skip-gram", ()),
    "LINE": ("paper-label-line", (78.76, 81.41, 78.79, 73.18, 71.06, 74.79)),
    "MSSG": ("paper-label-mssg", (75.66, 80.06, 77.61, 72.98, 65.00, 71.39)),
    "TWE, topics": ("paper-topic-twe", (79.95, 80.83, 78.17)),
    "TWE, labels": ("paper-label-twe", (71.63, 79.75, 76.47, 72.67, 70.81, 74.95)),
    "ISE `paper`, topics": ("paper-topic-ise", (81.29, 82.20, 79.29)),
    "ISE `paper`, topics inferred by LDA": ("paper-topic-inferred", (81.29, 82.20, 79.29)),
    "ISE `paper`, labels": ("paper-label-ise", (84.64, 83.65, 80.46, 75.50, 73.52, 78.47)),
    "ISE `paper`, labels, stop words kept": (
        "unstopped-label-ise",
        (84.64, 83.65, 80.46, 75.50, 73.52, 78.47),
    ),
    "ISE default, topics, pooled without labels": ("default-topic-no-labels", ()),
    "ISE default, topics": ("default-topic-ise", ()),
    "ISE default, labels": ("default-label-ise", ()),
    "tf-idf SVM": ("default-label-svm", ()),
    "`SenseClassifier`": ("default-label-classifier", ()),
}
_CONTROLS = {
    f"{preset}, {title}": (f"{preset}-label-{system}", ())
    for preset in reversed(PRESETS)
    for title, system in [
        ("random identities", "random-identities"),
        ("no sense-identity network", "no-identity-network"),
    ]
}
_SIMILARITY = {
    "ISE default": "wikipedia/ise",
    "its senses alone": "wikipedia/senses",
    "its words alone, without the passages": "wikipedia/plain",
    "random identities": "wikipedia/random-ise",
    "random identities, senses alone": "wikipedia/random-senses",
    "Eq. 8 as written, unrefined vectors": "wikipedia/equation-8",
    "Skip-gram": "wikipedia/skip-gram",
    "The meaning's center": "scws/meanings",
    "The mention's own vector": "scws/mentions",
    "The mean of the word's mentions": "scws/words",
    "Center and mention, mixed": "scws/mix",
}
_CURVES = {"ise": "ISE", "no-labels": "ISE, pooled without labels", "lda": "LDA"}
_CORPORA = (*TOPICAL, *SENTIMENT)


def markdown(results):
    sections = {
        "Micro-F1": _f1(results, _SYSTEMS, "micro_f1"),
        "Macro-F1": _f1(results, {title: (name, ()) for title, (name, _) in _SYSTEMS.items()}, "macro_f1"),
        "Controls": _f1(results, _CONTROLS, "micro_f1"),
        "The classifier": _classifier(results),
        "Topics": _topics(results),
        "Word similarity": _similarity(results),
        "Two senses of a word": _judged(results),
        "Neighbors": _neighbors(results),
        "Tokens": _tokens(results),
        "Table 5": _table_5(results),
    }
    return "\n\n".join(f"## {title}\n\n{table}" for title, table in sections.items() if table.count("\n") > 1)


def draw_figure_2(results, path):
    from matplotlib.figure import Figure

    axes = Figure(figsize=(5.5, 3.3), layout="constrained").subplots()
    for system, title in _CURVES.items():
        points = _curve(results, system)
        axes.plot(list(points), [100 * value for value in points.values()], marker="o", label=title)
    axes.set(xscale="log", xlabel="Topics", ylabel="Micro-F1 on 20 Newsgroups")
    axes.set_xticks(list(points), list(points))
    axes.minorticks_off()
    axes.legend(frameon=False)
    axes.figure.savefig(path, dpi=130)


def _runs(results, corpus, name):
    return [result for key, result in results.items() if key.rpartition("-")[0] == f"{corpus}/{name}"]


def _f1(results, systems, measure):
    rows = []
    for title, (name, published) in systems.items():
        cells = []
        for column, corpus in enumerate(_CORPORA):
            runs = [run[measure] for run in _runs(results, corpus, name)]
            ours = _percent(mean(runs)) + {1: "", 2: "²", 3: "³"}[len(runs)] if runs else "–"
            cells.append(ours + (f" ({published[column]:.1f})" if column < len(published) else ""))
        rows.append([title, *cells])
    return _table(["", *_CORPORA], rows)


def _classifier(results):
    columns = [_runs(results, corpus, "default-label-classifier") for corpus in _CORPORA]
    errors = [_percent(mean(run["calibration_error"] for run in runs)) if runs else "–" for runs in columns]
    used = [
        f"{sum(run['weights']['senses'] > 0 for run in runs)} of {len(runs)}" if runs else "–"
        for runs in columns
    ]
    return _table(
        ["", *_CORPORA], [["Calibration error, %", *errors], ["Runs in which senses got weight", *used]]
    )


def _curve(results, system):
    names = {topics: f"20ng/default-{topics}-{system}-1" for topics in FIGURE_2_TOPICS}
    names[80] = f"20ng/default-topic-{system}-1"
    return {topics: results[name]["micro_f1"] for topics, name in sorted(names.items()) if name in results}


def _topics(results):
    counts = sorted([*FIGURE_2_TOPICS, 80])
    rows = [
        [title, *(_percent(_curve(results, system).get(count)) for count in counts)]
        for system, title in _CURVES.items()
    ]
    return _table(["Topics", *counts], rows)


def _similarity(results):
    columns = {
        "SCWS": ("scws", "spearman"),
        "tuning quarter": ("quarter", "spearman"),
        "the rest": ("rest", "spearman"),
        "all 2,003": ("scws", "spearman_all"),
        "WordSim-353": ("wordsim", "spearman"),
        "SimLex-999": ("simlex", "spearman"),
    }
    rows = [
        [title, *(_percent(result.get(part, {}).get(measure)) for part, measure in columns.values())]
        for title, name in _SIMILARITY.items()
        if (result := results.get(name))
    ]
    ours = results.get("wikipedia/ise", {})
    covered = [f"{ours[part]['covered']:,}" if part in ours else "–" for part, _ in columns.values()]
    return _table(["", *columns], [*rows, ["Pairs covered", *covered]])


def _judged(results):
    def cell(result):
        return f"{result['spearman']:.2f} ({result['with_count']:.2f})" if result else "–"

    rows = [
        [system, *(cell(results.get(f"judged/{name}-{system}")) for name in judged.LANGUAGES)]
        for system in judged.SYSTEMS
    ]
    return _table(["", *judged.LANGUAGES], rows)


def _neighbors(results):
    found = {preset: result for preset in PRESETS if (result := results.get(f"senses/{preset}-neighbors"))}
    rows = {
        "Top ten shared by two seeds, %": lambda result: _percent(result["agreement"]),
        "Places taken by the ten most listed words, %": lambda result: _percent(result["hub_share"]),
        "Those words": lambda result: ", ".join(result["hubs"]),
        "Different words listed": lambda result: f"{result['distinct_words']:,}",
    }
    for sense in next(iter(found.values()), {}).get("examples", ()):
        rows[sense] = lambda result, sense=sense: ", ".join(result["examples"][sense])
    return _table(["", *found], [[title, *map(cell, found.values())] for title, cell in rows.items()])


def _tokens(results):
    rows = []
    for title, name in {"20ng categories": "categories", "ud_ewt parts of speech": "parts-of-speech"}.items():
        for preset in PRESETS:
            if result := results.get(f"senses/{preset}-{name}"):
                shares = [result[key] for key in ("most_frequent", "accuracy", "mean_probability")]
                rows.append([f"{title}, {preset}", f"{result['tokens']:,}", *map(_percent, shares)])
    return _table(["", "Tokens", "Most frequent sense", "`disambiguate`", "Its mean probability"], rows)


def _table_5(results):
    rows = [
        [word, sense["identity"], f"{sense['count']:,}", ", ".join(sense["nearest"])]
        for word, senses in results.get("wikipedia/table-5", {}).items()
        for sense in senses
    ]
    return _table(["Word", "Topic", "Count", "Nearest words in that topic"], rows)


def _percent(share):
    return "–" if share is None else f"{100 * share:.1f}"


def _table(header, rows):
    """Rows and columns that hold no figure of ours yet are left out."""
    rows = [row for row in rows if not all(str(cell).startswith("–") for cell in row[1:])]
    kept = [at for at in range(len(header)) if not all(str(row[at]).startswith("–") for row in rows)]
    header, *rows = [[row[at] for at in kept] for row in [header, *rows]]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])
