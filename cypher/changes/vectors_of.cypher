// A digest of each node's published vector, which is far less to send than the vector.
// Parameters: ids, slot, probe (as many numbers as the run has dimensions)
// Columns: rows (for each node: its id, whether it has a vector, the distance's score, whether `embedding` is its copy)
UNWIND $ids AS id
MATCH (n) WHERE id(n) = id
WITH id, n[$slot] AS vector, n.embedding AS copy
WITH id, vector, copy, CASE WHEN vector IS :: LIST<FLOAT NOT NULL> NOT NULL THEN
  size(vector) = size($probe) AND all(x IN vector WHERE abs(x) < 1e38) ELSE false END AS usable
RETURN collect([
  id,
  vector IS NOT NULL,
  CASE WHEN usable THEN vector.similarity.euclidean(vector, $probe) ELSE -1.0 END,
  coalesce(copy = vector, copy IS NULL AND vector IS NULL)
]) AS rows
