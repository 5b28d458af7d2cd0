// The words of which a meaning is not joined to the word's node, and to no other, by one MEANING_OF.
// Parameters: corpus, words
// Columns: words
UNWIND $words AS word
MATCH (m:IseMeaning {corpus: $corpus, word: word})
OPTIONAL MATCH (w:IseWord {corpus: $corpus, text: word})
WITH word, w, [(m)-[:MEANING_OF]->(other:IseWord) | other] AS joined
WHERE joined <> CASE WHEN w IS NULL THEN [] ELSE [w] END
RETURN collect(DISTINCT word) AS words
