//! What takes clicks has a ref and a telling name, and nothing else passes for it.
