// Store pieces of a run's snapshot, in place of any that are there.
// Parameters: corpus, run; parallel lists parts, data
UNWIND range(0, size($parts) - 1) AS i
MERGE (k:IseChunk {corpus: $corpus, run: $run, part: $parts[i]})
SET k.data = $data[i]
