// Every corpus, whole or not.
// Columns: corpus (its properties)
MATCH (c:IseCorpus)
RETURN properties(c) AS corpus ORDER BY c.name
