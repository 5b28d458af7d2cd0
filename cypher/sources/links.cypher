// The links from a corpus's documents to the user's nodes.
// Parameters: corpus, nodes (whether to return them)
// Columns: id (the document's), element (the node's), node
MATCH (d:IseDocument) WHERE d.corpus = $corpus
MATCH (d)-[r:FROM]->(n) WHERE r.ise_source IS NOT NULL
RETURN d.id AS id, elementId(n) AS element, CASE WHEN $nodes THEN n END AS node
