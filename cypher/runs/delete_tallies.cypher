// Delete the pieces of the runs' tallies that are outside a range of the numbers that those are stored under.
// Parameters: corpus, first (the number of run 0), low, high
MATCH (k:IseChunk {corpus: $corpus}) WHERE k.run <= $first AND NOT $low <= k.run <= $high
DETACH DELETE k
