// Record a run, in the transaction that moves the pointer to it.
// Parameters: corpus, properties
CREATE (r:IseRun:Run {corpus: $corpus, created: datetime()})
SET r += $properties
