// The mentions of some words in some documents. A place counts a document's tokens from 0.
// `meanings` has those of words with several: lists of the word, the meaning's number, and its places.
// Parameters: corpus, ids (the documents' own), words
// Columns: document, mentions (lists of place, word, identity), meanings
CALL () {
  UNWIND $words AS word
  MATCH (m:IseMeaning {corpus: $corpus, word: word}) WHERE coalesce(m.ise_uses, '') <> 'none'
  WITH m, m.ise_documents AS ids, m.ise_places AS places  // a compact graph has these in place of USED_IN
  RETURN collect([m, [at IN range(0, size(coalesce(ids, [])) - 1) WHERE ids[at] IN $ids | [ids[at], places[at]]]]) AS all
}
UNWIND $ids AS id
MATCH (d:IseDocument {corpus: $corpus, id: id}) USING INDEX SEEK d:IseDocument(corpus, id)
CALL (d, id, all) {
  UNWIND all AS each
  WITH d, each[0] AS m, [use IN each[1] WHERE use[0] = id | use[1]] AS listed
  OPTIONAL MATCH (m)-[r:USED_IN]->(d)
  RETURN collect([m.word, m.number, coalesce(r.ise_places, listed)]) AS meanings
}
WITH id, meanings, d.ise_tokens AS tokens, d.ise_identities AS names, d.ise_token_identities AS identities
RETURN id AS document, meanings,
       [at IN range(0, size(tokens) - 1) WHERE tokens[at] IN $words | [at, tokens[at], names[identities[at]]]] AS mentions
