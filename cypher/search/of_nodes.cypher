// The documents that some nodes are, or were loaded from.
// Parameters: corpus, elements (their element ids)
// Columns: element, documents
UNWIND $elements AS element
MATCH (n) WHERE elementId(n) = element
WITH element, [n] + [(d)-[r:FROM]->(n) WHERE r.ise_source IS NOT NULL | d] AS nodes
RETURN element, [d IN nodes WHERE d:IseDocument AND d.corpus = $corpus | d.id] AS documents
