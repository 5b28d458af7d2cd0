// Delete some pieces of the snapshots that are no longer needed. Chunks with a negative number are of no run.
// Parameters: corpus, keep (run ids), limit
// Columns: done (how many)
MATCH (k:IseChunk {corpus: $corpus}) WHERE k.run >= 0 AND NOT k.run IN $keep
WITH k LIMIT $limit
DETACH DELETE k
RETURN count(*) AS done
