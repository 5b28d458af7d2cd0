// The documents that use a stored meaning most, each with the text around its first mention.
// `start` and `end` count characters of the document's text. With `identity`, only its mentions count.
// Parameters: corpus, word, meaning, identity = null, topn = 5
// Columns: id, label, mentions, start, end, excerpt
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
MATCH (m:IseMeaning {corpus: $corpus, word: $word}) WHERE m.number = $meaning
MATCH (m)-[r:USED_IN]->(d:IseDocument)
WITH d, r, [
  i IN range(0, size(r.starts) - 1)
  WHERE $identity IS NULL OR d.ise_identities[d.ise_token_identities[r.ise_places[i]]] = $identity
] AS own WHERE size(own) > 0
WITH d, size(own) AS mentions, r.starts[own[0]] AS start, r.ends[own[0]] AS end
ORDER BY mentions DESC, d.id LIMIT $topn
RETURN d.id AS id, d.label AS label, mentions, start, end,
       replace(substring(d.text, CASE WHEN start > 100 THEN start - 100 ELSE 0 END, 200), '\n', ' ') AS excerpt
