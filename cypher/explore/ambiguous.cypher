// The most ambiguous words: those whose two commonest senses are used most differently.
// `usage` is their cosine once both identities' own directions, which part all words alike, are taken out.
// Rare senses differ by chance, so `score` is (1 - `usage`) x the fourth root of the counts' harmonic mean.
// Numbers and lone letters are left out. These are leads, not a test: `ise compare` gives p-values.
// Parameters: corpus, topn = 20, min_count = 30
// Columns: word, identity, count, other, other_count, score, usage, cosine
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
WITH c.slot AS slot
MATCH (i:IseIdentity {corpus: $corpus}) WHERE i.name IS NOT NULL
WITH slot, i.name AS name, i[slot] AS direction
MATCH (s:IseSense {corpus: $corpus, identity: name}) WHERE s.count >= $min_count
WITH slot, s, direction ORDER BY s.count DESC, name
WITH slot, s.word AS word, collect([s, direction]) AS senses WHERE size(senses) > 1 AND NOT word =~ '[0-9.,]+|[a-zA-Z]'
WITH slot, word, senses[0][0] AS s, senses[1][0] AS t, senses[0][1] AS i, senses[1][1] AS j
WITH word, s, t, i, j, s[slot] AS a, t[slot] AS b
// The axes are those of `counterpart`: j, and the part of i at right angles to it.
WITH *, 2 * vector.similarity.cosine(a, b) - 1 AS cosine, 2 * vector.similarity.cosine(i, j) - 1 AS ij,
     2 * vector.similarity.cosine(a, j) - 1 AS s1, 2 * vector.similarity.cosine(b, j) - 1 AS t1
WITH *, CASE WHEN ij * ij < 0.999 THEN 1 / sqrt(1 - ij * ij) ELSE 0 END AS scale
WITH word, s, t, cosine, s1, t1, (2 * vector.similarity.cosine(a, i) - 1 - ij * s1) * scale AS s2,
     (2 * vector.similarity.cosine(b, i) - 1 - ij * t1) * scale AS t2
WITH *, (1 - s1 * s1 - s2 * s2) * (1 - t1 * t1 - t2 * t2) AS lengths WHERE lengths > 1e-9
WITH word, s, t, cosine, (cosine - s1 * t1 - s2 * t2) / sqrt(lengths) AS usage
RETURN word, s.identity AS identity, s.count AS count, t.identity AS other, t.count AS other_count,
       (1 - usage) * (2.0 * s.count * t.count / (s.count + t.count)) ^ 0.25 AS score, usage, cosine
ORDER BY score DESC, word LIMIT $topn
