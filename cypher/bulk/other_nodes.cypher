// Returns a row if the database has a node that is not part of the named corpora, or a lock that this process holds.
// Parameters: names, pid
// Columns: found
MATCH (n)
WHERE NOT coalesce(CASE
  WHEN n:IseSense|IseWord|IseIdentity|IseDocument|IseRareWord|IseMeaning|IseRun|IseChange|IseChunk|IseOverride THEN n.corpus IN $names
  WHEN n:IseCorpus THEN n.name IN $names
  WHEN n:IseLock THEN n.pid <> $pid
  ELSE n:IseMarker END, false)
RETURN true AS found LIMIT 1
