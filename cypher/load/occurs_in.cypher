// Join senses to the documents that use them.
// Parameters: parallel lists sources and targets (node ids), weights
// Columns: created
UNWIND range(0, size($sources) - 1) AS i
MATCH (s:IseSense) WHERE id(s) = $sources[i]
MATCH (t:IseDocument) WHERE id(t) = $targets[i]
CREATE (s)-[:OCCURS_IN {count: $weights[i]}]->(t)
RETURN count(*) AS created
