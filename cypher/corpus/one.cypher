// One corpus, whole or not.
// Parameters: corpus
// Columns: corpus (its properties)
MATCH (c:IseCorpus {name: $corpus})
RETURN properties(c) AS corpus
