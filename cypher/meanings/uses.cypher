// Where the meanings of some words are used. A place counts a document's tokens from 0.
// Parameters: corpus, words, keys (of USED_IN's lists)
// Columns: word, number, documents, lists (for each document, one for each key)
UNWIND $words AS word
MATCH (m:IseMeaning {corpus: $corpus, word: word})
CALL (m) {
  MATCH (m)-[r:USED_IN]->(d:IseDocument) WHERE d.id IS NOT NULL
  RETURN collect(d.id) AS documents, collect([key IN $keys | r[key]]) AS lists
}
RETURN word, m.number AS number, documents, lists
ORDER BY word, number
