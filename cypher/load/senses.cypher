// Fill in new senses.
// Parameters: corpus; parallel lists ids, word, identity, count
UNWIND range(0, size($ids) - 1) AS i
MATCH (n:IseSense) WHERE id(n) = $ids[i]
SET n += {word: $word[i], identity: $identity[i], count: $count[i]}
