// The senses of other words that are nearest to a sense.
// With `across`, only senses of other identities. The vector index answers if it can; where a filter
// leaves too few of its hits, or rare senses are wanted, every sense is scanned.
// Parameters: corpus, word, identity, topn = 10, min_count = 5, across = false
// Columns: word, identity, count, cosine
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
WITH c.slot AS slot, c.uid AS uid
MATCH (s:IseSense {corpus: $corpus, word: $word, identity: $identity}) WHERE s[slot] IS NOT NULL
WITH slot, uid, s[slot] AS vector
CALL (slot, uid, vector) {
  WITH * WHERE $min_count >= 5
  CALL db.index.vector.queryNodes('ise_' + uid + '_' + slot, 4 * $topn + CASE WHEN $across THEN 1500 ELSE 200 END, vector)
  YIELD node AS t
  WHERE t.count >= $min_count AND t.word <> $word AND NOT ($across AND t.identity = $identity)
  RETURN collect(t)[..$topn] AS hits
}
// The sense's own identity cannot fill a list that is longer than that identity.
CALL (slot, uid, vector, hits) {
  WITH * WHERE $across AND $min_count >= 5 AND size(hits) < $topn
  WITH *, COUNT { (o:IseSense {corpus: $corpus, identity: $identity}) WHERE o.count >= 5 } AS own
  CALL db.index.vector.queryNodes('ise_' + uid + '_' + slot, own + 4 * $topn + 200, vector) YIELD node AS t
  WITH t WHERE t.identity <> $identity AND t.count >= $min_count AND t.word <> $word
  WITH t LIMIT $topn
  RETURN collect(t) AS further
}
WITH slot, vector, CASE WHEN size(hits) = $topn THEN hits ELSE further END AS hits
CALL (hits) {
  WITH * WHERE size(hits) = $topn
  UNWIND hits AS t
  RETURN t
  UNION ALL
  WITH * WHERE size(hits) < $topn
  MATCH (i:IseIdentity {corpus: $corpus}) WHERE i.name IS NOT NULL AND NOT ($across AND i.name = $identity)
  MATCH (t:IseSense {corpus: $corpus, identity: i.name}) WHERE t.count >= $min_count AND t.word <> $word
  RETURN t
}
WITH t, 2 * vector.similarity.cosine(vector, t[slot]) - 1 AS cosine WHERE cosine IS NOT NULL
WITH t, cosine ORDER BY cosine DESC, t.word, t.identity LIMIT $topn
RETURN t.word AS word, t.identity AS identity, t.count AS count, cosine
