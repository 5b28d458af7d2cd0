// Take from the stored changes what only removed or replaced documents had: an example, or the word itself.
// Parameters: corpus
MATCH (x:IseChange {corpus: $corpus}) WHERE x.run IS NOT NULL
  AND NOT EXISTS { (d:IseDocument {corpus: $corpus, id: x.document}) WHERE d.ise_digest = x.ise_digest }
REMOVE x.example, x.document, x.ise_digest
WITH x WHERE NOT EXISTS { (:IseWord {corpus: $corpus, text: x.word}) }
  AND NOT EXISTS { (:IseRareWord {corpus: $corpus, text: x.word}) }
DETACH DELETE x
