// Fails as storing these properties would, and leaves nothing.
// Parameters: properties
CREATE (n)
SET n = $properties
DELETE n
