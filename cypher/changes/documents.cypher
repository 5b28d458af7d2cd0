// What new documents must fit in with.
// Parameters: corpus
// Columns: last (the highest position), labels (each distinct list of them)
MATCH (d:IseDocument) WHERE d.corpus = $corpus
RETURN max(CASE WHEN d.ise_position IS :: INTEGER THEN d.ise_position END) AS last,
  collect(DISTINCT d.labels) AS labels
