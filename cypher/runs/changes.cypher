// What changed with a run, clearest first.
// Parameters: corpus, run
// Columns: word, meaning, name, kind, before, after, q, example
MATCH (x:IseChange {corpus: $corpus, run: $run})
OPTIONAL MATCH (m:IseMeaning {corpus: $corpus, word: x.word}) WHERE m.number = x.meaning
RETURN x.word AS word, x.meaning AS meaning, m.name AS name, x.kind AS kind, x.before AS before, x.after AS after,
       x.q AS q, x.example AS example
ORDER BY x.rank
