// The key of IseDocument nodes.
CREATE CONSTRAINT ise_document_key IF NOT EXISTS FOR (n:IseDocument) REQUIRE (n.corpus, n.id) IS UNIQUE
