// Refresh `embedding` from the published slot.
// Parameters: slot, ids
UNWIND $ids AS id
MATCH (n:IseSense|IseWord|IseIdentity|IseMeaning) WHERE id(n) = id
SET n.embedding = n[$slot]
