"""Scores for classification and word similarity, and the baselines that they are set beside."""

# Here, so that the command's help can list them without importing scikit-learn.
BASELINES = (
    "svm",
    "bow",
    "lda",
    "skip-gram",
    "line",
    "twe",
    "mssg",
    "random-identities",
    "no-identity-network",
)
