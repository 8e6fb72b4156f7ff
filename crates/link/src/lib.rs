//! Versioned messages between our processes, on a per-user local socket.

mod home;

pub use home::home;
