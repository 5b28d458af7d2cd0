// After a change of documents, stop quoting those that are gone, and offer a use where an example is needed.
// Parameters: corpus, words, ids (of the documents that are gone or have another text)
// Columns: word, number, document, place, text, start, end, typical_documents
UNWIND $words AS word
MATCH (m:IseMeaning {corpus: $corpus, word: word})
WITH m, coalesce(m.ise_typical_documents, []) AS documents, m.ise_typical_places AS places
WITH m, documents, places, [i IN range(0, size(documents) - 1) WHERE NOT documents[i] IN $ids] AS kept
SET m.ise_typical_documents = [i IN kept | documents[i]], m.ise_typical_places = [i IN kept | places[i]],
    m.example = CASE WHEN kept[0] = 0 THEN m.example END, m.ise_found_name = null
WITH m WHERE m.example IS NULL
CALL (m) {
  MATCH (m)-[r:USED_IN]->(d:IseDocument)
  RETURN r, d ORDER BY coalesce(d.id = m.ise_typical_documents[0], false) DESC, d.ise_position LIMIT 1
}
WITH *, coalesce(head([i IN range(0, size(r.ise_places) - 1) WHERE r.ise_places[i] = m.ise_typical_places[0]]), 0) AS i
RETURN m.word AS word, m.number AS number, d.id AS document, r.ise_places[i] AS place, d.text AS text,
       r.starts[i] AS start, r.ends[i] AS end, m.ise_typical_documents AS typical_documents
