// The key of IseChunk nodes.
CREATE CONSTRAINT ise_chunk_key IF NOT EXISTS FOR (n:IseChunk) REQUIRE (n.corpus, n.run, n.part) IS UNIQUE
