// The procedures that neither write nor administer the server.
// Columns: name
SHOW PROCEDURES YIELD name, mode, admin WHERE mode IN ['READ', 'DEFAULT'] AND NOT admin
RETURN name
