// The words that have nodes of meanings, and what those were written from.
// Parameters: corpus
// Columns: word, digests, examples (the keys of the quoted documents), uses (where the mentions are listed)
MATCH (m:IseMeaning {corpus: $corpus}) WHERE m.word IS :: STRING NOT NULL
RETURN m.word AS word, collect(m.ise_digest) AS digests, collect(m.ise_example) AS examples, min(m.ise_uses) AS uses
ORDER BY word
