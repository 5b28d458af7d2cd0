// Join senses to their nearest senses. `run` marks a relationship as ours.
// Parameters: corpus, run, word, identity, other_word, other_identity, cosine, rank (parallel lists)
UNWIND range(0, size($word) - 1) AS row
MATCH (s:IseSense {corpus: $corpus, word: $word[row], identity: $identity[row]})
MATCH (t:IseSense {corpus: $corpus, word: $other_word[row], identity: $other_identity[row]})
CREATE (s)-[:SIMILAR_TO {cosine: $cosine[row], rank: $rank[row], run: $run}]->(t)
