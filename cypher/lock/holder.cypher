// The lock of a corpus, unless it is free or has expired.
// Parameters: corpus
// Columns: lock (its properties)
MATCH (l:IseLock {name: $corpus}) WHERE l.expires >= timestamp()
RETURN properties(l) AS lock
