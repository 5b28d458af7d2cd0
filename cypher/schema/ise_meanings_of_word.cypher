// Finds a word's meanings.
CREATE INDEX ise_meanings_of_word IF NOT EXISTS FOR (n:IseMeaning) ON (n.corpus, n.word)
