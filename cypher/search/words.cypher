// How often some words occur, and their meanings. A word that the corpus lacks gives no row.
// Parameters: corpus, words
// Columns: word, count, meanings (maps of number, name, centers, encoder)
UNWIND $words AS word
OPTIONAL MATCH (w:IseWord {corpus: $corpus, text: word})
OPTIONAL MATCH (rare:IseRareWord {corpus: $corpus, text: word})
WITH word, coalesce(w.count, rare.count) AS count WHERE count IS NOT NULL
RETURN word, count, COLLECT {
  MATCH (m:IseMeaning {corpus: $corpus, word: word}) WHERE m.count > 0
  RETURN {number: m.number, name: m.name, centers: m.ise_centers, encoder: m.ise_encoder} ORDER BY m.number
} AS meanings
