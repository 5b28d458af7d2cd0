// The documents that use a stored meaning most, each with the text around its first mention.
// `start` and `end` count characters of the document's text. With `identity`, only its mentions count.
// For a word of one meaning that was not stored by name, all its mentions count, and there are no offsets.
// Parameters: corpus, word, meaning, identity = null, topn = 5
// Columns: id, label, mentions, start, end, excerpt
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
MATCH (m:IseMeaning {corpus: $corpus, word: $word}) WHERE m.number = $meaning
CALL (m) {
  MATCH (m)-[r:USED_IN]->(d:IseDocument)
  UNWIND range(0, size(r.starts) - 1) AS i
  RETURN d, d.ise_identities[d.ise_token_identities[r.ise_places[i]]] AS identity, 1 AS count,
         [r.starts[i], r.ends[i]] AS span
  UNION ALL  // a compact graph has lists in place of USED_IN
  WITH m.ise_documents AS ids, m.ise_places AS places, m.ise_starts AS starts, m.ise_ends AS ends
  UNWIND range(0, size(coalesce(ids, [])) - 1) AS i
  MATCH (d:IseDocument {corpus: $corpus, id: ids[i]})
  RETURN d, d.ise_identities[d.ise_token_identities[places[i]]] AS identity, 1 AS count, [starts[i], ends[i]] AS span
  UNION ALL
  MATCH (m {ise_uses: 'none'})<-[:EXPRESSES]-(s:IseSense)-[r:OCCURS_IN]->(d:IseDocument)
  RETURN d, s.identity AS identity, r.count AS count, null AS span
}
WITH * WHERE identity = coalesce($identity, identity)
WITH d, sum(count) AS mentions, min(span) AS span ORDER BY mentions DESC, d.id LIMIT $topn
WITH *, coalesce(span[0], size(split(toLower(d.text), $word)[0]) % size(d.text)) AS at
RETURN d.id AS id, d.label AS label, mentions, span[0] AS start, span[1] AS end,
       replace(substring(d.text, CASE WHEN at > 100 THEN at - 100 ELSE 0 END, 200), '\n', ' ') AS excerpt
