// Delete some pieces of the snapshots that are no longer needed.
// Parameters: corpus, keep (run ids), limit
// Columns: done (how many)
MATCH (k:IseChunk {corpus: $corpus}) WHERE NOT k.run IN $keep
WITH k LIMIT $limit
DETACH DELETE k
RETURN count(*) AS done
