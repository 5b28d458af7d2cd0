// Stored meanings that one identity has to itself, of words that the others use in other meanings.
// `share` is the identity's part of the meaning, at least `percent`; `elsewhere` is its part of the word's other
// meanings. `score` is their difference x the root of the meaning's documents or, if fewer, the others' mentions.
// Parameters: corpus, identity = null, topn = 20, min_count = 10, percent = 80
// Columns: identity, word, meaning, name, count, share, elsewhere, score, example
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
MATCH (m:IseMeaning {corpus: $corpus}) WHERE m.word IS NOT NULL AND m.count >= $min_count
MATCH (w:IseWord)<-[:MEANING_OF]-(m) WHERE w.count > m.count AND COUNT { (w)<-[:MEANING_OF]-() } > 1
MATCH (m)<-[e:EXPRESSES]-(s:IseSense)
WHERE 100 * e.count >= $percent * m.count AND e.count >= $min_count AND s.identity = coalesce($identity, s.identity)
WITH m, e, s, toFloat(e.count) / m.count AS share, toFloat(s.count - e.count) / (w.count - m.count) AS elsewhere,
     coalesce(m.documents, COUNT { (m)-[:USED_IN]->() }) AS documents, w.count - m.count AS others
WHERE share > elsewhere
RETURN s.identity AS identity, m.word AS word, m.number AS meaning, m.name AS name, e.count AS count, share, elsewhere,
       (share - elsewhere) * sqrt(CASE WHEN documents < others THEN documents ELSE others END) AS score,
       m.example AS example
ORDER BY score DESC, word, meaning LIMIT $topn
