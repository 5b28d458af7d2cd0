// Set the weight of relationships. The source is compared too, as Neo4j reuses the ids of deleted ones.
// Parameters: property; parallel lists ids, sources (node ids), weights
UNWIND range(0, size($ids) - 1) AS i
MATCH ()-[r]->() WHERE id(r) = $ids[i] AND id(startNode(r)) = $sources[i]
SET r[$property] = $weights[i]
