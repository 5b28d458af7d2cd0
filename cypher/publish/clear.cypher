// Empty a slot of nodes for which the run has no vector, and with `copy` their `embedding` too.
// Parameters: slot, copy, ids
UNWIND $ids AS id
MATCH (n:IseSense|IseWord|IseIdentity) WHERE id(n) = id
SET n[$slot] = null
WITH n WHERE $copy
REMOVE n.embedding
