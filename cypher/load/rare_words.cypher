// Fill in new words that are below the minimum count.
// Parameters: corpus; parallel lists ids, text, count, documents
UNWIND range(0, size($ids) - 1) AS i
MATCH (n:IseRareWord) WHERE id(n) = $ids[i]
SET n += {text: $text[i], count: $count[i], documents: $documents[i]}
