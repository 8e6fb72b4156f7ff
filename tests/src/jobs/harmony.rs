//! Jobs on keys, chords and voicing.

use super::Job;

pub const JOBS: &[Job] = &[];
