// The combinations of values that the documents have for some properties.
// Parameters: corpus, keys
// Columns: values
MATCH (d:IseDocument {corpus: $corpus}) WHERE d.id IS NOT NULL
RETURN DISTINCT [key IN $keys | d[key]] AS values
