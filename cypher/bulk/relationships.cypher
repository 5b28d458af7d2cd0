// Count all relationships, and ours by either end. Neo4j keeps these counts, so only SIMILAR_TO is scanned.
// Columns: total, by_source, by_target, similar
CALL () { MATCH ()-[r]->() RETURN count(r) AS total }
CALL () { MATCH (:IseSense)-[r:CO_OCCURS|SENSE_OF|HAS_IDENTITY|OCCURS_IN]->() RETURN count(r) AS by_source }
CALL () { MATCH ()-[r:CO_OCCURS|SENSE_OF]->(:IseWord) RETURN count(r) AS words }
CALL () { MATCH ()-[r:HAS_IDENTITY]->(:IseIdentity) RETURN count(r) AS identities }
CALL () { MATCH ()-[r:OCCURS_IN]->(:IseDocument) RETURN count(r) AS documents }
CALL () { MATCH (:IseSense)-[r:SIMILAR_TO]->(:IseSense) WHERE r.run IS NOT NULL RETURN count(r) AS similar }
RETURN total, by_source, words + identities + documents AS by_target, similar
