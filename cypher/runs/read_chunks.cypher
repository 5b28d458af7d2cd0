// Consecutive pieces of a run's snapshot.
// Parameters: corpus, run, first, limit
// Columns: data
MATCH (k:IseChunk {corpus: $corpus, run: $run}) WHERE $first <= k.part < $first + $limit
RETURN k.data AS data ORDER BY k.part
