// Show that the writer is alive.
// Parameters: corpus, token, lease (milliseconds)
MATCH (l:IseLock {name: $corpus})
SET l.asked = $token
WITH l WHERE l.token = $token
SET l.expires = timestamp() + $lease
