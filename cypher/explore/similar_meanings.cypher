// The stored meanings of other words that are nearest to a stored meaning.
// An exact scan. `ise similar NAME WORD --meaning N` lists the nearest senses instead.
// Parameters: corpus, word, meaning, topn = 10, min_count = 5
// Columns: word, meaning, name, count, cosine
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
WITH c.slot AS slot
MATCH (m:IseMeaning {corpus: $corpus, word: $word}) WHERE m.number = $meaning
WITH slot, m[slot] AS vector
MATCH (t:IseMeaning {corpus: $corpus}) WHERE t.word IS NOT NULL AND t.word <> $word AND t.count >= $min_count
WITH t, 2 * vector.similarity.cosine(vector, t[slot]) - 1 AS cosine WHERE cosine IS NOT NULL
WITH t, cosine ORDER BY cosine DESC, t.word, t.number LIMIT $topn
RETURN t.word AS word, t.number AS meaning, t.name AS name, t.count AS count, cosine
