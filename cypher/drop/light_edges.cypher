// Delete some of the light context edges of these senses, apart from those to the words that each must keep.
// Parameters: corpus, heavy, limit; parallel lists ids, kept (lists of node ids)
// Columns: done (how many)
UNWIND range(0, size($ids) - 1) AS i
MATCH (s:IseSense) WHERE id(s) = $ids[i] AND s.corpus = $corpus
WITH s, $kept[i] AS kept
MATCH (s)-[r:CO_OCCURS]->(w:IseWord) WHERE r.weight < $heavy AND w.corpus = $corpus AND NOT id(w) IN kept
WITH r LIMIT $limit
DELETE r
RETURN count(*) AS done
