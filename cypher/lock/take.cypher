// Take a corpus's lock if it is free, has expired, or belongs to a writer known to be dead.
// Parameters: corpus, holder (token, machine, host, pid, started), dead (a token or null), lease (milliseconds)
// Columns: taken, lock (the properties that it had before)
MERGE (l:IseLock {name: $corpus})
SET l.asked = $holder.token  // a write, so that no rival reads the lock before this commits
WITH l, properties(l) AS lock
WITH l, lock, coalesce(lock.token IN [$holder.token, $dead], false) OR coalesce(lock.expires, 0) < timestamp() AS taken
FOREACH (_ IN CASE WHEN taken THEN [1] ELSE [] END | SET l += $holder, l.expires = timestamp() + $lease)
RETURN taken, lock
