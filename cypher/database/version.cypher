// The server's version, and from 2025.06 on the versions of Cypher that it speaks.
// Columns: name ('Neo4j Kernel' or 'Cypher'), versions
CALL dbms.components() YIELD name, versions
RETURN name, versions
