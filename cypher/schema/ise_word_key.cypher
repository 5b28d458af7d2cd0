// The key of IseWord nodes.
CREATE CONSTRAINT ise_word_key IF NOT EXISTS FOR (n:IseWord) REQUIRE (n.corpus, n.text) IS UNIQUE
