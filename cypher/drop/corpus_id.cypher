// The Corpus node, which can have the user's relationships too.
// Parameters: corpus
// Columns: id
MATCH (c:IseCorpus {name: $corpus})
RETURN id(c) AS id
