// The key of IseRareWord nodes.
CREATE CONSTRAINT ise_rare_word_key IF NOT EXISTS FOR (n:IseRareWord) REQUIRE (n.corpus, n.text) IS UNIQUE
