// The servers of a cluster that answer reads of a database, apart from the one that takes its writes.
// Parameters: database (null for the home database)
// Columns: address
CALL dbms.routing.getRoutingTable({}, $database) YIELD servers
WITH [s IN servers WHERE s.role = 'READ' | s.addresses] AS readers, [s IN servers WHERE s.role = 'WRITE' | s.addresses] AS writers
UNWIND coalesce(readers[0], []) AS address
WITH * WHERE NOT address IN coalesce(writers[0], [])
RETURN address
