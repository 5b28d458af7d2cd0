// The key of IseCorpus nodes.
CREATE CONSTRAINT ise_corpus_key IF NOT EXISTS FOR (n:IseCorpus) REQUIRE (n.name) IS UNIQUE
