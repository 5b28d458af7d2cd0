// Those of some nodes that have no vector in a slot.
// Parameters: ids, slot
// Columns: ids
UNWIND $ids AS id
MATCH (n) WHERE id(n) = id AND n[$slot] IS NULL
RETURN collect(id) AS ids
