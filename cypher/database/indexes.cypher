// The indexes, those of constraints too, apart from the two that every database starts with.
// Columns: name, state, failure
SHOW INDEXES YIELD name, state, type, failureMessage
WHERE type <> 'LOOKUP'
RETURN name, state, failureMessage AS failure
