//! The egui views that our windows share.
