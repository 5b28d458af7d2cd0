// Create nodes that have only labels and a corpus.
// Parameters: corpus, labels, rows (one item a node)
// Columns: ids
UNWIND $rows AS row
CREATE (n:$($labels) {corpus: $corpus})
RETURN collect(id(n)) AS ids
