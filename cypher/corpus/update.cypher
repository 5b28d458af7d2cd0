// Set properties of a corpus; a null removes one. The new revision makes readers start again.
// The format only rises, as each step that sets it knows of its own needs alone.
// Parameters: corpus, properties
MATCH (c:IseCorpus {name: $corpus})
WITH c, c.format AS format
SET c += $properties, c.revision = c.revision + 1
SET c.format = CASE WHEN format > c.format THEN format ELSE c.format END
