// The identity edges of senses, as one row.
// Parameters: ids
// Columns: pairs (target's id * size($ids) + the sense's place in $ids), weights
UNWIND range(0, size($ids) - 1) AS i
MATCH (s) WHERE id(s) = $ids[i]
WITH s, i  // or a plan made while the database was empty scans all relationships for each sense
MATCH (s)-[r:HAS_IDENTITY]->(t)
RETURN collect(id(t) * size($ids) + i) AS pairs, collect(coalesce(r.weight, 'missing')) AS weights
