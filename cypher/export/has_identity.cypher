// The identity edges of senses, as one row.
// Parameters: ids
// Columns: pairs (target's id * size($ids) + the sense's place in $ids), weights
UNWIND range(0, size($ids) - 1) AS i
MATCH (s)-[r:HAS_IDENTITY]->(t) WHERE id(s) = $ids[i]
RETURN collect(id(t) * size($ids) + i) AS pairs, collect(coalesce(r.weight, 'missing')) AS weights
