//! Jobs that look for faults, or must write without them.

use super::Job;

pub const JOBS: &[Job] = &[];
