// Build a slot's index. Cypher takes no parameter for a label here, so <uid> and <slot> are filled in first.
// Parameters: dimensions
CREATE VECTOR INDEX ise_<uid>_<slot> IF NOT EXISTS FOR (n:Ise_<uid>_<slot>) ON n.<slot>
OPTIONS {indexConfig: {
  `vector.dimensions`: $dimensions, `vector.similarity_function`: 'cosine', `vector.quantization.enabled`: false
}}
