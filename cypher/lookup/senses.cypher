// The identities in which a word has a sense, and whether each sense has a published vector.
// Parameters: corpus, word
// Columns: identity, embedded
MATCH (c:IseCorpus {name: $corpus})
MATCH (s:IseSense {corpus: $corpus, word: $word})
RETURN s.identity AS identity, s[c.slot] IS NOT NULL AS embedded
ORDER BY s.count DESC, identity
