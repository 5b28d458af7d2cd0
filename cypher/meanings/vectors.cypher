// Write the vectors of meanings into a slot, as float32. A null leaves the slot empty.
// Parameters: corpus, slot; parallel lists ids, vectors
UNWIND range(0, size($ids) - 1) AS i
MATCH (m:IseMeaning) WHERE id(m) = $ids[i] AND m.corpus = $corpus
SET m[$slot] = null
WITH m, i WHERE $vectors[i] IS NOT NULL
CALL db.create.setNodeVectorProperty(m, $slot, $vectors[i])
