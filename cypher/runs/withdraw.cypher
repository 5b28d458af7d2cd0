// Take from the stored changes what only removed or replaced documents had: an example, or the word itself.
// Those about a word's meanings go when these are forgotten, as their numbers then start anew.
// Parameters: corpus
MATCH (x:IseChange {corpus: $corpus}) WHERE x.run IS NOT NULL
CALL (x) {
  WITH x WHERE NOT EXISTS { (d:IseDocument {corpus: $corpus, id: x.document}) WHERE d.ise_digest = x.ise_digest }
  REMOVE x.example, x.document, x.ise_digest
}
WITH x WHERE (x.meaning IS NOT NULL AND NOT EXISTS { (:IseMeaning {corpus: $corpus, word: x.word}) })
  OR NOT (EXISTS { (:IseWord {corpus: $corpus, text: x.word}) } OR EXISTS { (:IseRareWord {corpus: $corpus, text: x.word}) })
DETACH DELETE x
