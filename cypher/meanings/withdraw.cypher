// Delete the uses of meanings in documents whose text has changed.
// Parameters: corpus, ids (the documents' own)
UNWIND $ids AS id
MATCH (d:IseDocument {corpus: $corpus, id: id}) USING INDEX SEEK d:IseDocument(corpus, id)
WITH d
MATCH (:IseMeaning)-[r:USED_IN]->(d)
DELETE r
