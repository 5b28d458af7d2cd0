// Create meanings, or set the properties of those that exist. A null removes one.
// Parameters: corpus, meanings (maps of word, number, properties and vector), slot
UNWIND $meanings AS given
MERGE (m:IseMeaning:Meaning {corpus: $corpus, word: given.word, number: given.number})
SET m += given.properties
WITH m, given WHERE given.vector IS NOT NULL
CALL db.create.setNodeVectorProperty(m, $slot, given.vector)
SET m.embedding = m[$slot]
