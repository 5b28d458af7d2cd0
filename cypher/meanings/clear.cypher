// Make room for the new meanings of some words. The nodes of the numbers to keep lose only their uses.
// Parameters: corpus; parallel lists words, kept (lists of numbers)
UNWIND range(0, size($words) - 1) AS i
MATCH (m:IseMeaning {corpus: $corpus, word: $words[i]})
CALL (m) { MATCH (m)-[r:USED_IN]->(:IseDocument) DELETE r }
WITH m WHERE NOT coalesce(m.number IN $kept[i], false)
DETACH DELETE m
