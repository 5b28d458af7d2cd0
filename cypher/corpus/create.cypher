// Begin a load.
// Parameters: corpus, properties
CREATE (c:IseCorpus:Corpus {name: $corpus, created: datetime()})
SET c += $properties
