// The user's relationships at our nodes: all that do not lead from a sense of the corpus to where the model says.
// Parameters: corpus, ids
// Columns: type, relationships (their ids)
UNWIND $ids AS id
MATCH (n) WHERE id(n) = id
WITH n  // or a plan made while the database was small scans all relationships for each node
MATCH (n)-[r]-(other)
WITH r, other, startNode(r) AS source, endNode(r) AS target
WHERE NOT (source:IseSense AND coalesce(other.corpus = $corpus, false) AND CASE type(r)
  WHEN 'CO_OCCURS' THEN target:IseWord
  WHEN 'OCCURS_IN' THEN target:IseDocument
  WHEN 'SENSE_OF' THEN target:IseWord
  WHEN 'HAS_IDENTITY' THEN target:IseIdentity
  WHEN 'SIMILAR_TO' THEN target:IseSense AND r.run IS NOT NULL
  ELSE false END)
RETURN type(r) AS type, collect(id(r)) AS relationships
