// The senses of other words that are nearest to a sense, within one identity.
// An exact scan of `within`, or of the sense's own identity.
// Parameters: corpus, word, identity, within = null, topn = 10, min_count = 5
// Columns: word, identity, count, cosine
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
WITH c.slot AS slot, coalesce($within, $identity) AS within
MATCH (s:IseSense {corpus: $corpus, word: $word, identity: $identity})
WITH slot, within, s[slot] AS vector
MATCH (t:IseSense {corpus: $corpus, identity: within}) WHERE t.count >= $min_count AND t.word <> $word
WITH t, 2 * vector.similarity.cosine(vector, t[slot]) - 1 AS cosine WHERE cosine IS NOT NULL
WITH t, cosine ORDER BY cosine DESC, t.word LIMIT $topn
RETURN t.word AS word, t.identity AS identity, t.count AS count, cosine
