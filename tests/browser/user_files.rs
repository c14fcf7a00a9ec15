//! Files as people save them, and edits that keep them.
