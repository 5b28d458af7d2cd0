// The words with the most distinct stored meanings.
// `effective` is the exponential of their entropy: 2 for two equally common meanings, and little more with a rare
// third. Numbers and lone letters are left out.
// Parameters: corpus, topn = 20, min_count = 50
// Columns: word, count, meanings, effective, names
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
MATCH (m:IseMeaning {corpus: $corpus}) WHERE m.word IS NOT NULL AND m.count > 0
WITH m ORDER BY m.count DESC, m.number
WITH m.word AS word, sum(m.count) AS count, sum(m.count * log(m.count)) AS spread, collect(coalesce(m.name, '')) AS names
WHERE size(names) > 1 AND count >= $min_count AND NOT word =~ '[0-9.,]+|[a-zA-Z]'
RETURN word, count, size(names) AS meanings, exp(log(count) - spread / count) AS effective,
       reduce(text = head(names), name IN tail(names) | text + ' | ' + name) AS names
ORDER BY effective DESC, count DESC, word LIMIT $topn
