// A word with its senses, their identities and any stored meanings, for Neo4j Browser to draw.
// Parameters: corpus, word
// Columns: path
MATCH (s:IseSense {corpus: $corpus, word: $word})
MATCH path = (s)-[:SENSE_OF|HAS_IDENTITY|EXPRESSES]->()
RETURN path
LIMIT 200
