// Documents without their tokens, in one row: the driver spends more on a row than on its text.
// Parameters: corpus, ids
// Columns: documents (for each, its keys and their values)
UNWIND $ids AS id
MATCH (d:IseDocument) WHERE id(d) = id AND d.corpus = $corpus
WITH d, [key IN keys(d) WHERE key = 'ise_position' OR NOT key STARTS WITH 'ise_'] AS keys
RETURN collect([keys, [key IN keys | d[key]]]) AS documents
