// The documents whose ids were made from one text and its labels: the hash, and the hash with -2, -3.
// Parameters: corpus, hashes
// Columns: ids
UNWIND $hashes AS hash
MATCH (d:IseDocument) USING INDEX SEEK d:IseDocument(corpus, id)
WHERE d.corpus = $corpus AND d.id STARTS WITH hash
RETURN collect(d.id) AS ids
