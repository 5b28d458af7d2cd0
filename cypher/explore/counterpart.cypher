// How another identity says it: the senses of `other` that play the part of a sense.
// They are ranked by `score`, the cosine once both identities' own directions are taken out. The plain
// `cosine` favors whatever `other` says about the first identity's subject. The same word competes too.
// Parameters: corpus, word, identity, other, topn = 5, min_count = 5
// Columns: word, identity, count, score, cosine, same_word
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
WITH c.slot AS slot
MATCH (s:IseSense {corpus: $corpus, word: $word, identity: $identity})
MATCH (i:IseIdentity {corpus: $corpus, name: $identity})
MATCH (j:IseIdentity {corpus: $corpus, name: $other})
WITH slot, s[slot] AS s, i[slot] AS i, j[slot] AS j
// The two axes are j, and the part of i at right angles to it. A corpus of two identities has only the first.
WITH *, 2 * vector.similarity.cosine(i, j) - 1 AS ij, 2 * vector.similarity.cosine(s, j) - 1 AS s1
WITH *, CASE WHEN ij * ij < 0.999 THEN 1 / sqrt(1 - ij * ij) ELSE 0 END AS scale
WITH *, (2 * vector.similarity.cosine(s, i) - 1 - ij * s1) * scale AS s2
MATCH (t:IseSense {corpus: $corpus, identity: $other}) WHERE t.count >= $min_count
WITH *, t[slot] AS vector
WITH *, 2 * vector.similarity.cosine(vector, j) - 1 AS t1
WITH t, s1, s2, t1, (2 * vector.similarity.cosine(vector, i) - 1 - ij * t1) * scale AS t2,
     2 * vector.similarity.cosine(vector, s) - 1 AS cosine
WITH t, cosine, cosine - s1 * t1 - s2 * t2 AS rest, (1 - s1 * s1 - s2 * s2) * (1 - t1 * t1 - t2 * t2) AS lengths
WITH t, cosine, CASE WHEN lengths > 1e-9 THEN rest / sqrt(lengths) ELSE 0.0 END AS score WHERE cosine IS NOT NULL
WITH * ORDER BY score DESC, cosine DESC, t.word LIMIT $topn
RETURN t.word AS word, t.identity AS identity, t.count AS count, score, cosine, t.word = $word AS same_word
