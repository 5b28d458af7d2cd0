// Move nodes of a replacement from its staging name to the corpus's own.
// Parameters: corpus, staging, ids
UNWIND $ids AS id
MATCH (n) WHERE id(n) = id AND n.corpus = $staging
SET n.corpus = $corpus
