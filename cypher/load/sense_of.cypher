// Join senses to their words.
// Parameters: parallel lists sources and targets (node ids)
// Columns: created
UNWIND range(0, size($sources) - 1) AS i
MATCH (s:IseSense) WHERE id(s) = $sources[i]
MATCH (t:IseWord) WHERE id(t) = $targets[i]
CREATE (s)-[:SENSE_OF]->(t)
RETURN count(*) AS created
