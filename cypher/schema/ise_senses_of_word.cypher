// Finds a word's senses.
CREATE INDEX ise_senses_of_word IF NOT EXISTS FOR (n:IseSense) ON (n.corpus, n.word)
