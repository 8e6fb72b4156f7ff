//! Hosts other people's plugins.
