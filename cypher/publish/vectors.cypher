// Write vectors into a slot, as float32.
// Parameters: slot; parallel lists ids, vectors
UNWIND range(0, size($ids) - 1) AS i
MATCH (n:IseSense|IseWord|IseIdentity) WHERE id(n) = $ids[i]
CALL db.create.setNodeVectorProperty(n, $slot, $vectors[i])
