// Count all relationships, and ours by either end. Neo4j keeps these counts, so only the marked ones are scanned.
// Columns: total, by_source, by_target, marked
CALL () { MATCH ()-[r]->() RETURN count(r) AS total }
CALL () { MATCH (:IseSense)-[r:CO_OCCURS|SENSE_OF|HAS_IDENTITY|OCCURS_IN|EXPRESSES]->() RETURN count(r) AS of_senses }
CALL () { MATCH (:IseMeaning)-[r:MEANING_OF|USED_IN]->() RETURN count(r) AS of_meanings }
CALL () { MATCH ()-[r:CO_OCCURS|SENSE_OF|MEANING_OF]->(:IseWord) RETURN count(r) AS words }
CALL () { MATCH ()-[r:HAS_IDENTITY]->(:IseIdentity) RETURN count(r) AS identities }
CALL () { MATCH ()-[r:OCCURS_IN|USED_IN]->(:IseDocument) RETURN count(r) AS documents }
CALL () { MATCH ()-[r:EXPRESSES]->(:IseMeaning) RETURN count(r) AS meanings }
CALL () { MATCH (:IseSense)-[r:SIMILAR_TO]->(:IseSense) WHERE r.run IS NOT NULL RETURN count(r) AS similar }
CALL () { MATCH (:IseDocument)-[r:FROM]->() WHERE r.ise_source IS NOT NULL RETURN count(r) AS links }
RETURN total, of_senses + of_meanings AS by_source, words + identities + documents + meanings AS by_target,
  similar + links AS marked
