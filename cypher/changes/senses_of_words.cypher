// The senses of some words.
// Parameters: corpus, words
// Columns: rows (for each sense: word, identity, count)
UNWIND $words AS word
MATCH (s:IseSense {corpus: $corpus, word: word}) USING INDEX SEEK s:IseSense(corpus, word)
RETURN collect([word, s.identity, s.count]) AS rows
