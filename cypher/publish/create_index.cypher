// Build a slot's index. Cypher takes no parameter for a label here, so <uid> and <slot> are filled in first.
// Parameters: dimensions
CREATE VECTOR INDEX ise_<uid>_<slot> IF NOT EXISTS FOR (n:Ise_<uid>_<slot>) ON n.<slot>
OPTIONS {indexConfig: {
  `vector.dimensions`: $dimensions, `vector.similarity_function`: 'cosine', `vector.quantization.enabled`: false,
  `vector.hnsw.ef_construction`: 40  // under half the time of the default 100; the queries make up for it by asking for 200 more
}}
