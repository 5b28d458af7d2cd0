// The meanings whose name was set in Cypher.
// Parameters: corpus
// Columns: word, number, name
MATCH (m:IseMeaning {corpus: $corpus}) WHERE m.word IS NOT NULL AND m.name <> m.ise_name
RETURN m.word AS word, m.number AS number, toString(m.name) AS name
