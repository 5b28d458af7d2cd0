// The relationships of one type that start at these senses, as one row: the driver is many times faster on long lists
// than on many rows. <type> and <weight> are filled in first.
// Parameters: ids
// Columns: pairs (target's id * size($ids) + the sense's place in $ids), weights
UNWIND range(0, size($ids) - 1) AS i
MATCH (s) WHERE id(s) = $ids[i]
WITH s, i  // or a plan made while the database was empty scans all relationships for each sense
MATCH (s)-[r:<type>]->(t)
RETURN collect(id(t) * size($ids) + i) AS pairs, collect(coalesce(<weight>, 'missing')) AS weights
