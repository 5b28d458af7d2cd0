// Drop a slot's index. <uid> and <slot> are filled in first.
DROP INDEX ise_<uid>_<slot> IF EXISTS
