// The first statement of every write. No row means that the lock was lost.
// Parameters: token, lane, batch
// Columns: done (whether this batch was already committed)
MATCH (m:IseMarker {token: $token, lane: $lane})
SET m.asked = $batch  // a write, so that a commit still under way is waited for
WITH m, coalesce(m.batch = $batch, false) AS done
SET m.batch = $batch
RETURN done
