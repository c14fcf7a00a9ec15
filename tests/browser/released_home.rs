//! A home folder of each released format opens whole.
