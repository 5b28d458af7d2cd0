// Our indexes, with those behind our constraints.
// Columns: name, state, failure
SHOW INDEXES YIELD name, state, failureMessage
WHERE name STARTS WITH 'ise_'
RETURN name, state, failureMessage AS failure
