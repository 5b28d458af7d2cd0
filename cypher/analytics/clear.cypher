// Remove what an analysis wrote on some of the senses.
// Parameters: corpus, limit
// Columns: done
MATCH (s:IseSense {corpus: $corpus}) WHERE s.word IS NOT NULL AND s.analysis_run IS NOT NULL
WITH s LIMIT $limit
FOREACH (r IN [(s)-[r:SIMILAR_TO]->(:IseSense) WHERE r.run IS NOT NULL | r] | DELETE r)
REMOVE s.community, s.centrality, s.analysis_run
RETURN count(s) AS done
