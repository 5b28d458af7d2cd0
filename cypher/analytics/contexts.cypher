// The contexts of each of a word's senses.
// Parameters: corpus, word
// Columns: identity, contexts, weights (parallel lists)
MATCH (s:IseSense {corpus: $corpus, word: $word})-[r:CO_OCCURS]->(w:IseWord) WHERE r.weight > 0
RETURN s.identity AS identity, collect(w.text) AS contexts, collect(toFloat(r.weight)) AS weights
