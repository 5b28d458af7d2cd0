// Takes the same rights as a slot's index, and is never committed. <uid> and <slot> are filled in first.
CREATE INDEX ise_trial_<slot> IF NOT EXISTS FOR (n:Ise_<uid>_<slot>) ON (n.<slot>)
