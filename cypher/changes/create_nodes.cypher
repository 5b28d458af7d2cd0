// Create whole nodes, so that no query sees one half made.
// Parameters: corpus, labels, properties (a map for each node)
// Columns: ids
UNWIND $properties AS properties
CREATE (n:$($labels) {corpus: $corpus})
SET n += properties
RETURN collect(id(n)) AS ids
