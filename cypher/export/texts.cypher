// Documents without their tokens.
// Parameters: corpus, ids
// Columns: keys, values
UNWIND $ids AS id
MATCH (d:IseDocument) WHERE id(d) = id AND d.corpus = $corpus
WITH d, [key IN keys(d) WHERE key = 'ise_position' OR NOT key STARTS WITH 'ise_'] AS keys
RETURN keys, [key IN keys | d[key]] AS values
