// How another identity says it: the senses of `other` that are nearest to a sense.
// The same word competes too; if it does not come first, `other` has a closer word.
// Parameters: corpus, word, identity, other, topn = 5, min_count = 5
// Columns: word, identity, count, cosine, same_word
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
WITH c.slot AS slot
MATCH (s:IseSense {corpus: $corpus, word: $word, identity: $identity})
WITH slot, s[slot] AS vector
MATCH (t:IseSense {corpus: $corpus, identity: $other}) WHERE t.count >= $min_count
WITH t, 2 * vector.similarity.cosine(vector, t[slot]) - 1 AS cosine WHERE cosine IS NOT NULL
WITH t, cosine ORDER BY cosine DESC LIMIT $topn
RETURN t.word AS word, t.identity AS identity, t.count AS count, cosine, t.word = $word AS same_word
