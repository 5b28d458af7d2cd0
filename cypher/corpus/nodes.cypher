// A corpus's nodes; <label> is filled in first, as A or A|B. Scanning also finds those that lost part of their key.
// Parameters: corpus
// Columns: ids
MATCH (n:<label>) WHERE n.corpus = $corpus
RETURN collect(id(n)) AS ids
