// The relationships of one type between given pairs of nodes. <type> and <weight> are filled in first.
// Each sense's relationships are walked once: looking for each pair would walk a common sense's many times.
// Parameters: parallel lists sources (node ids) and wanted (maps from a target's id, as text, to the pair's number)
// Columns: pairs, ids, weights (parallel lists)
UNWIND range(0, size($sources) - 1) AS i
MATCH (s) WHERE id(s) = $sources[i]
WITH s, i
MATCH (s)-[r:<type>]->(t)
WITH r, $wanted[i][toString(id(t))] AS pair WHERE pair IS NOT NULL
RETURN collect(pair) AS pairs, collect(id(r)) AS ids, collect(coalesce(<weight>, 'missing')) AS weights
