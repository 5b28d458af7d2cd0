// Some properties of nodes.
// Parameters: corpus, keys, ids
// Columns: rows (for each node, its id and then the values)
UNWIND $ids AS id
MATCH (n) WHERE id(n) = id AND n.corpus = $corpus
RETURN collect([id] + [key IN $keys | n[key]]) AS rows
