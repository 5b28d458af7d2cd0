// All relationships of one type that start at these senses. <type> and <weight> are filled in first.
// Parameters: ids
// Columns: pairs (target's id * size($ids) + the sense's place in $ids), weights
UNWIND range(0, size($ids) - 1) AS i
MATCH (s) WHERE id(s) = $ids[i]
WITH s, i
MATCH (s)-[r:<type>]->(t)
RETURN collect(id(t) * size($ids) + i) AS pairs, collect(coalesce(<weight>, 'missing')) AS weights
