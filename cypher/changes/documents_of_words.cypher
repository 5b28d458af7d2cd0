// The documents that use some words.
// Parameters: corpus, words
// Columns: ids (the documents' own, not node ids)
UNWIND $words AS word
MATCH (s:IseSense {corpus: $corpus, word: word}) USING INDEX SEEK s:IseSense(corpus, word)
WITH s
MATCH (s)-[:OCCURS_IN]->(d)
RETURN collect(DISTINCT d.id) AS ids
