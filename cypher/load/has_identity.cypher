// Join senses to their identities.
// Parameters: parallel lists sources and targets (node ids), weights
// Columns: created
UNWIND range(0, size($sources) - 1) AS i
MATCH (s:IseSense) WHERE id(s) = $sources[i]
MATCH (t:IseIdentity) WHERE id(t) = $targets[i]
CREATE (s)-[:HAS_IDENTITY {weight: $weights[i]}]->(t)
RETURN count(*) AS created
