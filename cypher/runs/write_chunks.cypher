// Store pieces of a run's snapshot.
// Parameters: corpus, run; parallel lists parts, data
UNWIND range(0, size($parts) - 1) AS i
CREATE (:IseChunk {corpus: $corpus, run: $run, part: $parts[i], data: $data[i]})
