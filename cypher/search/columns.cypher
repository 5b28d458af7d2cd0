// The names of the documents' metadata, as the lists that occur.
// Parameters: corpus
// Columns: keys
MATCH (d:IseDocument {corpus: $corpus}) WHERE d.id IS NOT NULL
RETURN DISTINCT coalesce(d.ise_metadata, []) AS keys
