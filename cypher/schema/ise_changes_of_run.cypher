// Finds a run's changes.
CREATE INDEX ise_changes_of_run IF NOT EXISTS FOR (n:IseChange) ON (n.corpus, n.run)
