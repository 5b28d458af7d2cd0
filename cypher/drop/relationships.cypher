// Delete some of the relationships that start at these senses or meanings.
// Parameters: corpus, ids, limit
// Columns: done (how many)
UNWIND $ids AS id
MATCH (s:IseSense|IseMeaning) WHERE id(s) = id AND s.corpus = $corpus
WITH s
MATCH (s)-[r]->()
WITH r LIMIT $limit
DELETE r
RETURN count(*) AS done
