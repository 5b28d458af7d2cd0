// Delete nodes of a corpus.
// Parameters: corpus, ids
UNWIND $ids AS id
MATCH (n:IseSense|IseWord|IseIdentity|IseDocument|IseRareWord|IseMeaning|IseRun|IseChange|IseChunk|IseOverride)
WHERE id(n) = id AND n.corpus = $corpus
DETACH DELETE n
