# Neo4j with its Browser, and ise-graph as a job beside it. See docs/server.md.
name: ise-graph

services:
  neo4j:
    image: neo4j:5.26.30
    restart: unless-stopped
    stop_grace_period: 5m
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to 8 or more characters, none of them a slash}
      NEO4J_server_memory_heap_max__size: ${ISE_NEO4J_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${ISE_NEO4J_PAGE_CACHE:-2g}
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      # By default, the Browser's page may load analytics scripts, fonts and guides from other hosts.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none';
        object-src 'none'; frame-ancestors 'none'; connect-src 'self' ws://localhost:7687 ws://127.0.0.1:7687
    volumes:
      - graph:/data
    healthcheck:
      # The password goes through the environment, which a process list does not show.
      test:
        - CMD-SHELL
        - NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell "RETURN 1"
      interval: 30s
      timeout: 30s
      retries: 5
      start_period: 2m

  ise: &job
    build:
      context: ..
      dockerfile: docker/Dockerfile
    profiles: [job] # `up` starts only the server; `run ise ...` runs one command
    init: true
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?}
    volumes:
      # In the short form, a relative path would be the name of a volume. It counts from this file's folder.
      - type: bind
        source: ${ISE_FILES:-..}
        target: /files
        bind:
          create_host_path: false
      - job:/home/ise # the encoder, encoded passages, compiled kernels and checkpoints

  update: # a night's work on every corpus
    <<: *job
    command: [update, --all, --json]

volumes:
  graph:
  job:
