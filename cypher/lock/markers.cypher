// Give a new writer its markers. Deleting the old ones waits for their writer's last transactions, and bars later ones.
// Parameters: corpus, token, lanes
OPTIONAL MATCH (old:IseMarker {name: $corpus})
DELETE old
WITH count(*) AS deleted
UNWIND range(0, $lanes - 1) AS lane
CREATE (:IseMarker {name: $corpus, token: $token, lane: lane})
