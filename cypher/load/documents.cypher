// Fill in new documents.
// Parameters: corpus; parallel lists ids, properties
UNWIND range(0, size($ids) - 1) AS i
MATCH (n:IseDocument) WHERE id(n) = $ids[i]
SET n += $properties[i]
