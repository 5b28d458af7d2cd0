// The last step of a drop.
// Parameters: corpus
MATCH (c:IseCorpus {name: $corpus})
DETACH DELETE c
