// The indexes, those of constraints too, apart from the two that every database starts with.
// Columns: name
SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP'
RETURN name
