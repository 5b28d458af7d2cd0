// The contexts that a word's senses in two identities share, and those that only one of them has.
// Each `side` ('both', 'first' or 'second') lists its strongest: weight x log(rate near the sense over
// rate in the corpus), and for 'both' the lower of the two. `other_word` compares two different words.
// Parameters: corpus, word, identity, other, other_word = null, topn = 10
// Columns: side, context, weight, other_weight
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
WITH c.tokens AS tokens, coalesce($other_word, $word) AS other_word
MATCH (s:IseSense {corpus: $corpus, word: $word, identity: $identity})
MATCH (t:IseSense {corpus: $corpus, word: other_word, identity: $other})
CALL (s, t) {
  MATCH (s)-[r:CO_OCCURS]->(w:IseWord) RETURN w, r.weight AS a, 0 AS b
  UNION ALL
  MATCH (t)-[r:CO_OCCURS]->(w:IseWord) RETURN w, 0 AS a, r.weight AS b
}
WITH tokens, other_word, w, sum(a) AS a, sum(b) AS b
WITH tokens, other_word, sum(a) AS total_a, sum(b) AS total_b, collect([w, a, b]) AS edges
UNWIND edges AS edge
WITH other_word, total_a, total_b, edge[0].text AS context, edge[1] AS a, edge[2] AS b, toFloat(edge[0].count) / tokens AS rate
WHERE NOT context IN [$word, other_word]
WITH context, a, b,
     CASE WHEN a > 0 THEN a * log(a / (rate * total_a)) END AS score_a,
     CASE WHEN b > 0 THEN b * log(b / (rate * total_b)) END AS score_b
WITH context, a, b, CASE WHEN b = 0 THEN 'first' WHEN a = 0 THEN 'second' ELSE 'both' END AS side,
     CASE WHEN b = 0 OR score_a < score_b THEN score_a ELSE score_b END AS score
WHERE score IS NOT NULL
WITH * ORDER BY score DESC, context
WITH side, collect([context, a, b])[..$topn] AS rows ORDER BY side
UNWIND rows AS row
RETURN side, row[0] AS context, row[1] AS weight, row[2] AS other_weight
