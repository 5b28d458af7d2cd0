// Give senses their community and centrality. `analysis_run` marks the two as ours, for clear.cypher.
// Parameters: corpus, run, word, identity, community, centrality (parallel lists)
UNWIND range(0, size($word) - 1) AS row
MATCH (s:IseSense {corpus: $corpus, word: $word[row], identity: $identity[row]})
SET s.community = $community[row], s.centrality = $centrality[row], s.analysis_run = $run
