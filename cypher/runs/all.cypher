// The runs of a corpus, oldest first.
// Parameters: corpus
// Columns: run (its properties)
MATCH (r:IseRun {corpus: $corpus}) WHERE r.id IS NOT NULL
RETURN properties(r) AS run ORDER BY r.id
