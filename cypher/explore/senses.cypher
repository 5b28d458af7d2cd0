// A word's senses, commonest first.
// `share` is of the word's mentions; `per_million` is of the identity's tokens.
// Parameters: corpus, word
// Columns: identity, count, share, per_million
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
MATCH (w:IseWord {corpus: $corpus, text: $word})
MATCH (s:IseSense {corpus: $corpus, word: $word})
MATCH (i:IseIdentity {corpus: $corpus, name: s.identity})
RETURN s.identity AS identity, s.count AS count, toFloat(s.count) / w.count AS share,
       1e6 * s.count / i.count AS per_million
ORDER BY count DESC, identity
