// Copy meanings and their uses to the corpus that replaces theirs. Vectors belong to the old one's runs.
// Parameters: corpus, source, words
UNWIND $words AS word
MATCH (old:IseMeaning {corpus: $source, word: word})
WITH old, old {.*, corpus: $corpus, vector_a: null, vector_b: null, embedding: null} AS properties
CREATE (m:IseMeaning:Meaning)
SET m = properties
WITH old, m
MATCH (old)-[r:USED_IN]->(before:IseDocument)
WITH m, r, before.id AS id
MATCH (d:IseDocument {corpus: $corpus, id: id}) USING INDEX SEEK d:IseDocument(corpus, id)
CREATE (m)-[use:USED_IN]->(d)
SET use = properties(r)
