// The key of IseRun nodes.
CREATE CONSTRAINT ise_run_key IF NOT EXISTS FOR (n:IseRun) REQUIRE (n.corpus, n.id) IS UNIQUE
