// Set properties of a corpus; a null removes one. The new revision makes readers start again.
// Parameters: corpus, properties
MATCH (c:IseCorpus {name: $corpus})
SET c += $properties, c.revision = c.revision + 1
