// Join senses to the documents that use them. Each node is looked up once; if one is gone, nothing is created.
// Parameters: senses, others (node ids, ascending); parallel lists sources, targets (places in those), weights
// Columns: created
CALL () { UNWIND $senses AS id MATCH (n:IseSense) WHERE id(n) = id WITH n ORDER BY id RETURN collect(n) AS senses }
CALL () { UNWIND $others AS id MATCH (n:IseDocument) WHERE id(n) = id WITH n ORDER BY id RETURN collect(n) AS others }
WITH senses, others WHERE size(senses) = size($senses) AND size(others) = size($others)
UNWIND range(0, size($sources) - 1) AS i
WITH senses[$sources[i]] AS s, others[$targets[i]] AS t, i
CREATE (s)-[:OCCURS_IN {count: $weights[i]}]->(t)
RETURN count(*) AS created
