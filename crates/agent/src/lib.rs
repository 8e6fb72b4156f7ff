//! Model providers and the tool loop.
