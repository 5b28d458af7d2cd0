// The user's nodes that have these element ids now.
// Parameters: elements
// Columns: node
UNWIND $elements AS element
CALL (element) { MATCH (n) WHERE elementId(n) = element RETURN n LIMIT 1 }
RETURN n AS node
