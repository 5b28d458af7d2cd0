// Delete some pieces of a change's plan.
// Parameters: corpus, run (the number that plans are stored under), limit
// Columns: done (how many)
MATCH (k:IseChunk {corpus: $corpus, run: $run})
WITH k LIMIT $limit
DETACH DELETE k
RETURN count(*) AS done
