// Delete some pieces of the snapshots, plans or tallies that are stored under a range of numbers.
// Parameters: corpus, low, high, keep (numbers), limit
// Columns: done (how many)
MATCH (k:IseChunk {corpus: $corpus}) WHERE $low <= k.run <= $high AND NOT k.run IN $keep
WITH k LIMIT $limit
DETACH DELETE k
RETURN count(*) AS done
