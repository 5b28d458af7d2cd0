// How many relationships of one type some nodes have. <type> is filled in first.
// Parameters: ids
// Columns: degree
UNWIND $ids AS id
OPTIONAL MATCH (n) WHERE id(n) = id
RETURN COUNT { (n)-[:<type>]-() } AS degree
