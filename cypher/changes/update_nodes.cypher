// Set some properties of nodes, and leave their others. A null removes one.
// Parameters: corpus; parallel lists ids, properties
UNWIND range(0, size($ids) - 1) AS i
MATCH (n) WHERE id(n) = $ids[i] AND n.corpus = $corpus
SET n += $properties[i]
