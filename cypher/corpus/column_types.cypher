// How many documents hold each type of value in each column of their metadata.
// Parameters: corpus
// Columns: name (the property's), type, count
MATCH (d:IseDocument) WHERE d.corpus = $corpus
UNWIND d.ise_metadata AS name
WITH d, name WHERE name IS :: STRING NOT NULL
WITH name, d[name] AS value WHERE value IS NOT NULL
RETURN name, valueType(value) AS type, count(*) AS count ORDER BY name, type
