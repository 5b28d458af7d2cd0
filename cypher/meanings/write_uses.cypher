// Join meanings to the documents that use them.
// Parameters: corpus, uses (maps of word, number, and the parallel lists documents, starts, ends, places, percents)
UNWIND $uses AS given
MATCH (m:IseMeaning {corpus: $corpus, word: given.word}) WHERE m.number = given.number
WITH m, given
UNWIND range(0, size(given.documents) - 1) AS i
MATCH (d:IseDocument {corpus: $corpus, id: given.documents[i]}) USING INDEX SEEK d:IseDocument(corpus, id)
CREATE (m)-[:USED_IN {
  starts: given.starts[i], ends: given.ends[i], confidence: given.percents[i], ise_places: given.places[i]
}]->(d)
