//! Jobs on notes and feel.

use super::Job;

pub const JOBS: &[Job] = &[];
