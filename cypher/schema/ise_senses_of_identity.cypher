// Finds an identity's senses from a count upward.
CREATE INDEX ise_senses_of_identity IF NOT EXISTS FOR (n:IseSense) ON (n.corpus, n.identity, n.count)
