//! A control ends up with the value that was asked for, or the reply says that it does not.
