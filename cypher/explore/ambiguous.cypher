// The most ambiguous words: those whose two commonest senses are farthest apart.
// A list of leads, not a test: rare senses look far apart by chance. `ise compare` gives p-values.
// Parameters: corpus, topn = 20, min_count = 30
// Columns: word, identity, count, other, other_count, cosine
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
WITH c.slot AS slot
MATCH (i:IseIdentity {corpus: $corpus}) WHERE i.name IS NOT NULL
MATCH (s:IseSense {corpus: $corpus, identity: i.name}) WHERE s.count >= $min_count
WITH slot, s ORDER BY s.count DESC, i.name
WITH slot, s.word AS word, collect(s) AS senses WHERE size(senses) > 1
WITH slot, word, senses[0] AS s, senses[1] AS t
WITH word, s, t, 2 * vector.similarity.cosine(s[slot], t[slot]) - 1 AS cosine WHERE cosine IS NOT NULL
RETURN word, s.identity AS identity, s.count AS count, t.identity AS other, t.count AS other_count, cosine
ORDER BY cosine, word LIMIT $topn
