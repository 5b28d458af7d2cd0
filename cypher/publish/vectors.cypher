// Write vectors into a slot, as float32, and with `copy` into `embedding` too.
// Parameters: slot, copy; parallel lists ids, vectors
UNWIND range(0, size($ids) - 1) AS i
MATCH (n:IseSense|IseWord|IseIdentity) WHERE id(n) = $ids[i]
CALL db.create.setNodeVectorProperty(n, $slot, $vectors[i])
WITH n WHERE $copy
SET n.embedding = n[$slot]
