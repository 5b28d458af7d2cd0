// The contexts that mark a sense: the words near it more often than expected.
// A word is expected at its rate in the sense's identity, or in the corpus if that is higher. `score` is
// the log-likelihood ratio. Only the 200 best by the corpus's rate are looked up in the identity.
// Parameters: corpus, word, identity, topn = 10
// Columns: context, weight, expected, score
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
MATCH (i:IseIdentity {corpus: $corpus, name: $identity})
MATCH (s:IseSense {corpus: $corpus, word: $word, identity: $identity})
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
WITH c.tokens AS tokens, i.count AS own_tokens, sum(weight) AS total, collect([w, toFloat(weight)]) AS edges
UNWIND edges AS edge
WITH own_tokens, total, edge[0] AS w, edge[1] AS seen, toFloat(total) * edge[0].count / tokens AS in_corpus
WHERE seen > in_corpus
WITH * ORDER BY seen * log(seen / in_corpus) - seen + in_corpus DESC, w.text LIMIT 200 + $topn
OPTIONAL MATCH (own:IseSense {corpus: $corpus, word: w.text, identity: $identity})
WITH w.text AS context, total, seen, in_corpus, toFloat(total) * coalesce(own.count, 0) / own_tokens AS in_identity
WITH context, total, seen, CASE WHEN in_identity > in_corpus THEN in_identity ELSE in_corpus END AS expected
WHERE seen > expected AND context <> $word
RETURN context, seen AS weight, expected,
       2 * seen * log(seen / expected)
       + CASE WHEN seen < total THEN 2 * (total - seen) * log((total - seen) / (total - expected)) ELSE 0 END AS score
ORDER BY score DESC, context LIMIT $topn
