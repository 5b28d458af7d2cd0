// The contexts that a word's senses in two identities share, and those that only one of them has.
// Each `side` ('both', 'first' or 'second') lists its strongest: weight x log(rate near the sense over
// rate in the corpus), and for 'both' the lower of the two. `other_word` compares two different words.
// Parameters: corpus, word, identity, other, other_word = null, topn = 10
// Columns: side, context, weight, other_weight
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
WITH c, c.tokens AS tokens, coalesce($other_word, $word) AS other_word
MATCH (one:IseSense {corpus: $corpus, word: $word, identity: $identity})
MATCH (two:IseSense {corpus: $corpus, word: other_word, identity: $other})
UNWIND [0, 1] AS which
WITH c, tokens, other_word, which, [one, two][which] AS s
CALL (c, s) {
  MATCH (s)-[r:CO_OCCURS]->(w:IseWord)
  RETURN w, r.weight AS weight
  UNION ALL  // the light edges of a compact corpus, counted from its documents
  WITH * WHERE c.compact IS NOT NULL
  MATCH (s)-[:OCCURS_IN]->(d:IseDocument)
  WITH c, s, s.word AS word, d.ise_tokens AS words, d.ise_identities AS names, d.ise_token_identities AS places
  UNWIND [at IN range(0, size(words) - 1) WHERE words[at] = word AND names[places[at]] = s.identity] AS at
  UNWIND [range(at - 1, 0, -1), range(at + 1, size(words) - 1)] AS side
  WITH c, s, words, side, c.window AS window
  UNWIND reduce(near = [], place IN side | CASE WHEN size(near) = window THEN near
    WHEN EXISTS { (:IseRareWord {corpus: $corpus, text: words[place]}) } THEN near ELSE near + words[place] END) AS text
  WITH c, s, text, count(*) AS weight WHERE c.min_edge_weight <= weight < c.compact
  MATCH (w:IseWord {corpus: $corpus, text: text})
  WITH s, collect([w, weight]) AS counted
  WITH counted, [(s)-[:CO_OCCURS]->(w) | w] AS stored
  UNWIND [edge IN counted WHERE NOT edge[0] IN stored] AS edge
  RETURN edge[0] AS w, edge[1] AS weight
}
WITH tokens, other_word, w, sum(CASE which WHEN 0 THEN weight ELSE 0 END) AS a, sum(CASE which WHEN 1 THEN weight ELSE 0 END) AS b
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
