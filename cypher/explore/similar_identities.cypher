// The identities whose vectors are nearest to an identity's.
// Parameters: corpus, identity, topn = 10
// Columns: identity, tokens, cosine
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
WITH c.slot AS slot
MATCH (i:IseIdentity {corpus: $corpus, name: $identity})
MATCH (j:IseIdentity {corpus: $corpus}) WHERE j.name IS NOT NULL AND j <> i
WITH j, 2 * vector.similarity.cosine(i[slot], j[slot]) - 1 AS cosine WHERE cosine IS NOT NULL
RETURN j.name AS identity, j.count AS tokens, cosine
ORDER BY cosine DESC, identity LIMIT $topn
