// The meanings of some words, with the named properties and the identities that express them.
// Parameters: corpus, words, keys
// Columns: node, word, number, values, identities, counts
UNWIND $words AS word
MATCH (m:IseMeaning {corpus: $corpus, word: word})
CALL (m) {
  MATCH (s:IseSense)-[e:EXPRESSES]->(m)
  WITH s, e ORDER BY e.count DESC, s.identity
  RETURN collect(s.identity) AS identities, collect(coalesce(e.count, 0)) AS counts
}
RETURN id(m) AS node, word, m.number AS number, [key IN $keys | m[key]] AS values, identities, counts
ORDER BY word, number
