// Look nodes up by their keys. <label>, <key> (such as `text: key[0]`) and <indexed> are filled in first.
// Parameters: corpus, keys (a list of values for each node), names (of the properties to read)
// Columns: rows (for each node that exists: its key, its id, and then the values)
UNWIND $keys AS key
MATCH (n:<label> {corpus: $corpus, <key>}) USING INDEX SEEK n:<label>(corpus, <indexed>)
RETURN collect([key, id(n)] + [name IN $names | n[name]]) AS rows
