// The key of IseOverride nodes.
CREATE CONSTRAINT ise_override_key IF NOT EXISTS FOR (n:IseOverride) REQUIRE (n.corpus, n.key) IS UNIQUE
