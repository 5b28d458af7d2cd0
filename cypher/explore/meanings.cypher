// A word's stored meanings in each identity.
// `share` is of the identity's mentions of the word. `ise meanings NAME WORD` adds intervals.
// Parameters: corpus, word
// Columns: identity, meaning, name, count, share
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
MATCH (m:IseMeaning {corpus: $corpus, word: $word})<-[e:EXPRESSES]-(s:IseSense)
WITH s, m, e ORDER BY s.count DESC, s.identity, e.count DESC, m.number
RETURN s.identity AS identity, m.number AS meaning, m.name AS name, e.count AS count,
       toFloat(e.count) / s.count AS share
