// The key of IseLock nodes.
CREATE CONSTRAINT ise_lock_key IF NOT EXISTS FOR (n:IseLock) REQUIRE (n.name) IS UNIQUE
