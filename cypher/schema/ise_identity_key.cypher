// The key of IseIdentity nodes.
CREATE CONSTRAINT ise_identity_key IF NOT EXISTS FOR (n:IseIdentity) REQUIRE (n.corpus, n.name) IS UNIQUE
