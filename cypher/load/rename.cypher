// Move nodes of a corpus to another name, as a replacement takes its place.
// Parameters: corpus, name, ids
UNWIND $ids AS id
MATCH (n) WHERE id(n) = id AND n.corpus = $corpus
SET n.corpus = $name
