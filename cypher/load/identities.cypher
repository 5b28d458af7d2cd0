// Fill in new identities.
// Parameters: corpus; parallel lists ids, name, kind, count
UNWIND range(0, size($ids) - 1) AS i
MATCH (n:IseIdentity) WHERE id(n) = $ids[i]
SET n += {name: $name[i], kind: $kind[i], count: $count[i]}
