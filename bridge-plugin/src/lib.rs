//! The Barwright VST3 and CLAP plugin.
