// Fill in new words.
// Parameters: corpus; parallel lists ids, text, count, senses
UNWIND range(0, size($ids) - 1) AS i
MATCH (n:IseWord) WHERE id(n) = $ids[i]
SET n += {text: $text[i], count: $count[i], senses: $senses[i]}
