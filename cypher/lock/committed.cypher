// Returns a row if a batch was committed.
// Parameters: token, lane, batch
// Columns: lane
MATCH (m:IseMarker {token: $token, lane: $lane})
SET m.asked = $batch
WITH m WHERE m.batch = $batch
RETURN m.lane AS lane
