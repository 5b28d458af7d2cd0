// The vocabulary, to offer near spellings from.
// Parameters: corpus
// Columns: words
MATCH (w:IseWord {corpus: $corpus}) WHERE w.text IS NOT NULL
RETURN collect(w.text) AS words
