// Join senses to their contexts.
// Parameters: parallel lists sources and targets (node ids), weights
// Columns: created
UNWIND range(0, size($sources) - 1) AS i
MATCH (s:IseSense) WHERE id(s) = $sources[i]
MATCH (t:IseWord) WHERE id(t) = $targets[i]
CREATE (s)-[:CO_OCCURS {weight: $weights[i]}]->(t)
RETURN count(*) AS created
