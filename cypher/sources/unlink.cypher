// Delete links from documents to the user's nodes.
// Parameters: corpus; parallel lists ids (of documents), elements (of nodes)
UNWIND range(0, size($ids) - 1) AS i
WITH $ids[i] AS id, $elements[i] AS element
MATCH (d:IseDocument {corpus: $corpus, id: id}) USING INDEX SEEK d:IseDocument(corpus, id)
CALL (d, element) {
  MATCH (d)-[r:FROM]->() WHERE r.ise_source IS NOT NULL
  WITH r, element WHERE elementId(endNode(r)) = element
  DELETE r
}
