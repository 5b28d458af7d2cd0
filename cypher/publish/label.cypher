// Give the label of a slot's index to the senses that belong in it, and take it from the others.
// Parameters: label; parallel lists ids, indexed
UNWIND range(0, size($ids) - 1) AS i
MATCH (n:IseSense) WHERE id(n) = $ids[i] AND $indexed[i] <> ($label IN labels(n))
FOREACH (_ IN CASE WHEN $indexed[i] THEN [1] ELSE [] END | SET n:$($label))
FOREACH (_ IN CASE WHEN $indexed[i] THEN [] ELSE [1] END | REMOVE n:$($label))
