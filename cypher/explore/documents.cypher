// The documents that use a sense most, each with the text around the word's first mention.
// With topics or tags, that mention may be another sense of the word.
// Parameters: corpus, word, identity, topn = 5
// Columns: id, label, mentions, excerpt
MATCH (c:IseCorpus {name: $corpus}) WHERE c.state IN ['ready', 'changing']
MATCH (:IseSense {corpus: $corpus, word: $word, identity: $identity})-[r:OCCURS_IN]->(d:IseDocument)
WITH d, r.count AS mentions ORDER BY mentions DESC, d.id LIMIT $topn
WITH d, mentions, split(toLower(d.text), toLower($word)) AS parts
WITH *, coalesce(head([
  gap IN range(1, size(parts) - 1) WHERE NOT (right(parts[gap - 1], 1) + left(parts[gap], 1)) =~ '(?s).*\\p{L}.*'
]), CASE WHEN size(parts) > 1 THEN 1 ELSE 0 END) AS mention
WITH d, mentions, reduce(at = 0, part IN parts[..mention] | at + size(part) + size($word)) AS at
RETURN d.id AS id, d.label AS label, mentions,
       replace(substring(d.text, CASE WHEN at > 100 THEN at - 100 ELSE 0 END, 200), '\n', ' ') AS excerpt
