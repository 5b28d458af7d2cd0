// A corpus's nodes of one kind; <label> is filled in first. Scanning also finds those that lost part of their key.
// Parameters: corpus
// Columns: ids
MATCH (n:<label>) WHERE n.corpus = $corpus
RETURN collect(id(n)) AS ids
