// Empty a slot of nodes for which the run has no vector.
// Parameters: slot, ids
UNWIND $ids AS id
MATCH (n:IseSense|IseWord|IseIdentity) WHERE id(n) = id
SET n[$slot] = null
