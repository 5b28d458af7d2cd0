// Record a run and its changes, in the transaction that moves the pointer to it.
// Parameters: corpus, properties, changes (maps of properties, clearest first)
CREATE (r:IseRun:Run {corpus: $corpus, created: datetime()})
SET r += $properties
WITH r
UNWIND range(0, size($changes) - 1) AS i
MATCH (d:IseDocument {corpus: $corpus, id: $changes[i].document})
CREATE (x:IseChange {corpus: $corpus, run: r.id, rank: i + 1, ise_digest: d.ise_digest})
SET x += $changes[i]
