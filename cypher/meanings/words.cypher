// The words whose meanings are stored. A word is as found unless it was renamed, merged or added to.
// Parameters: corpus
// Columns: word, recipe, meanings (how many), as_found
MATCH (m:IseMeaning {corpus: $corpus}) WHERE m.word IS :: STRING NOT NULL
WITH m.word AS word, collect(m) AS own
RETURN word, own[0].ise_recipe AS recipe, size(own) AS meanings,
       all(m IN own WHERE coalesce(m.name = m.ise_found_name, false)) AS as_found
ORDER BY word
