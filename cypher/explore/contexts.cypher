// The contexts that mark a sense: the words near it more often than expected.
// A word is expected at its rate in the sense's identity, or in the corpus if that is higher. `score` is
// the log-likelihood ratio. Only the 200 best by the corpus's rate are looked up in the identity.
// Parameters: corpus, word, identity, topn = 10
// Columns: context, weight, expected, score
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
MATCH (i:IseIdentity {corpus: $corpus, name: $identity})
MATCH (:IseSense {corpus: $corpus, word: $word, identity: $identity})-[r:CO_OCCURS]->(w:IseWord)
WITH c.tokens AS tokens, i.count AS own_tokens, sum(r.weight) AS total, collect([w, toFloat(r.weight)]) AS edges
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
