//! The HTTP/1.1 server: its listeners, its connections and who may use them.

pub mod auth;
pub mod connection;
pub mod exchange;
pub mod listener;
pub mod websocket;
