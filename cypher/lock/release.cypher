// Give a lock up, unless another writer has taken it over.
// Parameters: corpus, token
OPTIONAL MATCH (m:IseMarker {token: $token})
DELETE m
WITH count(*) AS markers
MATCH (l:IseLock {name: $corpus})
SET l.asked = $token
WITH l WHERE l.token = $token
DELETE l
