//! Positions that go through source maps.
