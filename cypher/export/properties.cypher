// Some properties of nodes, as one row.
// Parameters: corpus, keys, ids
// Columns: ids (of the nodes found), columns (for each key, its value on each node)
UNWIND $ids AS id
MATCH (n) WHERE id(n) = id AND n.corpus = $corpus
WITH collect(n) AS nodes
RETURN [n IN nodes | id(n)] AS ids, [key IN $keys | [n IN nodes | n[key]]] AS columns
