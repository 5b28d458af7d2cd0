// Link documents to the user's nodes. Neo4j reuses the ids of deleted nodes, so the labels must still fit.
// Parameters: corpus; parallel lists ids (of documents), elements and labels (of nodes)
// Columns: created
UNWIND range(0, size($ids) - 1) AS i
WITH $ids[i] AS id, $elements[i] AS element, $labels[i] AS labels
CALL (element) { MATCH (n) WHERE elementId(n) = element RETURN n LIMIT 1 }
WITH id, n WHERE size(labels(n)) = size(labels) AND all(label IN labels(n) WHERE label IN labels)
MATCH (d:IseDocument {corpus: $corpus, id: id}) USING INDEX SEEK d:IseDocument(corpus, id)
CREATE (d)-[:FROM {ise_source: true}]->(n)
RETURN count(*) AS created
