// The documents that best match some words in given meanings, by BM25.
// `words` are spelled as in the vocabulary. `meanings` has for each word a list of meanings' numbers, or null for any.
// A document that has a word only in its other meanings loses that word's weight.
// `identities` lists those whose mentions count, or is null. `where` maps properties of Document to lists of their
// allowed values, in which '' is a missing one. `node` is your own node that the document came from, or null.
// Parameters: corpus, words, meanings, identities, where, topn
// Columns: document, score, text, node
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
WITH c.documents AS total, 1.0 + toFloat(c.tokens) / (c.documents + 1) AS usual
CALL (total) {
  UNWIND range(0, size($words) - 1) AS i
  CALL (total, i) {
    WITH total, $words[i] AS word, $meanings[i] AS wanted
    OPTIONAL MATCH (rare:IseRareWord {corpus: $corpus, text: word})
    WITH total, wanted, coalesce(rare.documents, []) AS rare,
         COLLECT { MATCH (s:IseSense {corpus: $corpus, word: word}) RETURN s } AS senses,
         COLLECT { MATCH (m:IseMeaning {corpus: $corpus, word: word}) RETURN m } AS meanings
    // A word of one meaning has no USED_IN, so its senses say where it is.
    WITH *, wanted IS NOT NULL AND size(meanings) > 0 AND NOT (size(meanings) = 1 AND meanings[0].number IN wanted) AS chosen,
         log(1 + total / reduce(n = size(rare) + 0.5, s IN senses | n + COUNT { (s)-[:OCCURS_IN]->() })) AS weight
    CALL (wanted, chosen, rare, senses, meanings) {
      UNWIND [s IN senses WHERE NOT chosen AND coalesce(s.identity IN $identities, true)] AS s
      MATCH (s)-[r:OCCURS_IN]->(d)
      RETURN d, r.count AS count
      UNION ALL
      UNWIND [id IN rare WHERE NOT chosen] AS id
      MATCH (d:IseDocument {corpus: $corpus, id: id}) USING INDEX SEEK d:IseDocument(corpus, id)
      WHERE $identities IS NULL OR any(name IN d.ise_identities WHERE name IN $identities)
      RETURN d, 1 AS count
      UNION ALL
      UNWIND [m IN meanings WHERE chosen] AS m
      WITH m, CASE WHEN m.number IN wanted THEN 1 ELSE 0 END AS counts
      CALL (m) {
        MATCH (m)-[r:USED_IN]->(d)
        RETURN d, r.ise_places AS places
        UNION ALL  // a compact graph has lists in place of USED_IN
        WITH m.ise_documents AS ids, m.ise_places AS listed
        UNWIND range(0, size(coalesce(ids, [])) - 1) AS at
        WITH ids[at] AS id, collect(listed[at]) AS places
        MATCH (d:IseDocument {corpus: $corpus, id: id}) USING INDEX SEEK d:IseDocument(corpus, id)
        RETURN d, places
      }
      WITH d, counts, size(CASE WHEN $identities IS NULL THEN places
        WHEN none(name IN d.ise_identities WHERE name IN $identities) THEN []
        ELSE [place IN places WHERE d.ise_identities[d.ise_token_identities[place]] IN $identities] END) AS count
      WHERE count > 0
      RETURN d, counts * count AS count
    }
    RETURN d, weight, sum(count) AS count
  }
  WITH d, collect([weight, count]) AS matches, max(count) AS most,
       sum(CASE count WHEN 0 THEN -weight ELSE weight * count * 2.2 / (count + 1.2) END) AS rough
  WHERE most > 0 AND all(key IN keys($where) WHERE coalesce(d[key], '') IN $where[key])
  // A document's length is slow to read, so only the likeliest are scored with it.
  RETURN d, matches ORDER BY rough DESC LIMIT 500 + 10 * $topn
}
WITH d, matches, 1.2 * (0.25 + 0.75 * size(d.ise_token_identities) / usual) AS half
WITH d, reduce(score = 0.0, each IN matches |
  score + each[0] * CASE each[1] WHEN 0 THEN -1 ELSE each[1] * 2.2 / (each[1] + half) END) AS score
WITH d, score ORDER BY score DESC, d.id LIMIT $topn
RETURN d.id AS document, score, d.text AS text, head([(d)-[r:FROM]->(n) WHERE r.ise_source IS NOT NULL | n]) AS node
