// An identity's most typical senses: those that are both frequent in it and its own.
// `lift` is the word's rate here over its rate in the corpus. `score` is the log-likelihood ratio of its
// count against that rate, and is negative for a lift below 1.
// Parameters: corpus, identity, topn = 10, min_count = 5
// Columns: word, count, lift, score
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
WITH c.tokens AS tokens
MATCH (i:IseIdentity {corpus: $corpus, name: $identity})
MATCH (s:IseSense {corpus: $corpus, identity: $identity}) WHERE s.count >= $min_count
MATCH (w:IseWord {corpus: $corpus, text: s.word})
WITH s, (toFloat(s.count) / i.count) / (toFloat(w.count) / tokens) AS lift
WITH *, 2 * s.count * (log(lift) - 1 + 1 / lift) * sign(lift - 1) AS score ORDER BY score DESC, s.word LIMIT $topn
RETURN s.word AS word, s.count AS count, lift, score
