// Derive `count`, EXPRESSES and MEANING_OF from the uses. A word that has become too rare has no node to join.
// Parameters: corpus, words
UNWIND $words AS word
MATCH (m:IseMeaning {corpus: $corpus, word: word})
CALL (m) { MATCH (:IseSense)-[e:EXPRESSES]->(m) DELETE e }
CALL (m, word) {
  WITH * WHERE NOT EXISTS { (m)-[:MEANING_OF]->(:IseWord) }
  MATCH (w:IseWord {corpus: $corpus, text: word}) USING INDEX SEEK w:IseWord(corpus, text)
  CREATE (m)-[:MEANING_OF]->(w)
}
CALL (m, word) {
  MATCH (m)-[r:USED_IN]->(d:IseDocument)
  WITH r.ise_places AS places, d, d.ise_identities AS names
  WITH places, names, CASE WHEN size(names) > 1 THEN d.ise_token_identities END AS own
  UNWIND places AS place
  WITH word, names[coalesce(own[place], 0)] AS identity, count(*) AS count
  CALL (m, word, identity, count) {
    MATCH (s:IseSense {corpus: $corpus, word: word, identity: identity})
    USING INDEX SEEK s:IseSense(corpus, word, identity)
    CREATE (s)-[:EXPRESSES {count: count}]->(m)
  }
  RETURN sum(count) AS total
}
SET m.count = total
