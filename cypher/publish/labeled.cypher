// The senses that have the label of a slot's index. <uid> and <slot> are filled in first.
// Columns: ids
MATCH (n:Ise_<uid>_<slot>)
RETURN collect(id(n)) AS ids
