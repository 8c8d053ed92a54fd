//! The viewer on a link with no terminal, and a clock that the tests set.
