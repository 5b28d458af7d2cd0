// The identities of a corpus, largest first.
// Parameters: corpus
// Columns: identity, tokens, share
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
MATCH (i:IseIdentity {corpus: $corpus}) WHERE i.name IS NOT NULL
RETURN i.name AS identity, i.count AS tokens, toFloat(i.count) / c.tokens AS share
ORDER BY tokens DESC, identity
