// Link documents to the user's nodes, which the same transaction has found to be the right ones.
// Parameters: corpus; parallel lists ids (of documents) and elements (of nodes)
// Columns: created
UNWIND range(0, size($ids) - 1) AS i
WITH $ids[i] AS id, $elements[i] AS element
CALL (element) { MATCH (n) WHERE elementId(n) = element RETURN n LIMIT 1 }
MATCH (d:IseDocument {corpus: $corpus, id: id}) USING INDEX SEEK d:IseDocument(corpus, id)
CREATE (d)-[:FROM {ise_source: true}]->(n)
RETURN count(*) AS created
