// The links from a corpus's documents to the user's nodes.
// Parameters: corpus
// Columns: id (the document's), element and labels (the node's)
MATCH (d:IseDocument) WHERE d.corpus = $corpus
MATCH (d)-[r:FROM]->(n) WHERE r.ise_source IS NOT NULL
RETURN d.id AS id, elementId(n) AS element, labels(n) AS labels
