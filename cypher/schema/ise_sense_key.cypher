// The key of IseSense nodes.
CREATE CONSTRAINT ise_sense_key IF NOT EXISTS FOR (n:IseSense) REQUIRE (n.corpus, n.word, n.identity) IS UNIQUE
