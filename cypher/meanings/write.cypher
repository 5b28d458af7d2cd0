// Create meanings or set their properties, of which a null removes one, and join them to their word and senses.
// A word that has become too rare has no node to join.
// Parameters: corpus, meanings (maps of word, number, properties, vector, and the parallel lists identities, counts), slot
UNWIND $meanings AS given
MERGE (m:IseMeaning:Meaning {corpus: $corpus, word: given.word, number: given.number})
SET m += given.properties
WITH m, given
CALL (m) { MATCH (:IseSense)-[e:EXPRESSES]->(m) DELETE e }
CALL (m, given) {
  WITH * WHERE NOT EXISTS { (m)-[:MEANING_OF]->(:IseWord) }
  MATCH (w:IseWord {corpus: $corpus, text: given.word}) USING INDEX SEEK w:IseWord(corpus, text)
  CREATE (m)-[:MEANING_OF]->(w)
}
CALL (m, given) {
  UNWIND range(0, size(given.identities) - 1) AS i
  MATCH (s:IseSense {corpus: $corpus, word: given.word, identity: given.identities[i]})
  USING INDEX SEEK s:IseSense(corpus, word, identity)
  CREATE (s)-[:EXPRESSES {count: given.counts[i]}]->(m)
}
WITH m, given WHERE given.vector IS NOT NULL
CALL db.create.setNodeVectorProperty(m, $slot, given.vector)
SET m.embedding = m[$slot]
