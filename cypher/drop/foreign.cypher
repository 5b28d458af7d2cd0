// The user's relationships at our nodes: all that do not join the nodes of this corpus as the model says.
// Parameters: corpus, ids
// Columns: type, relationships (their ids)
UNWIND $ids AS id
MATCH (n) WHERE id(n) = id
WITH n  // or a plan made while the database was small scans all relationships for each node
MATCH (n)-[r]-(other)
WITH r, other, startNode(r) AS source, endNode(r) AS target
WHERE NOT (coalesce(other.corpus = $corpus, false) AND CASE type(r)
  WHEN 'CO_OCCURS' THEN source:IseSense AND target:IseWord
  WHEN 'OCCURS_IN' THEN source:IseSense AND target:IseDocument
  WHEN 'SENSE_OF' THEN source:IseSense AND target:IseWord
  WHEN 'HAS_IDENTITY' THEN source:IseSense AND target:IseIdentity
  WHEN 'SIMILAR_TO' THEN source:IseSense AND target:IseSense AND r.run IS NOT NULL
  WHEN 'EXPRESSES' THEN source:IseSense AND target:IseMeaning
  WHEN 'MEANING_OF' THEN source:IseMeaning AND target:IseWord
  WHEN 'USED_IN' THEN source:IseMeaning AND target:IseDocument
  ELSE false END)
AND NOT (type(r) = 'FROM' AND source = n AND n:IseDocument AND r.ise_source IS NOT NULL)
RETURN type(r) AS type, collect(id(r)) AS relationships
