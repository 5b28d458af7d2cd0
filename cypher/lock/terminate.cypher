// End the transactions that a writer left open on a connection that the server does not yet know to be dead.
// Parameters: token, lanes
SHOW TRANSACTIONS YIELD transactionId AS id, metaData
WHERE metaData.ise_writer = $token AND metaData.ise_lane IN $lanes
TERMINATE TRANSACTIONS id YIELD message
RETURN message
