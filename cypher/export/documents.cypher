// Documents with all their properties.
// Parameters: corpus, ids
// Columns: properties
UNWIND $ids AS id
MATCH (d:IseDocument) WHERE id(d) = id AND d.corpus = $corpus
RETURN properties(d) AS properties
