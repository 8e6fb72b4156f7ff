//! Jobs on form, time and takes.

use super::Job;

pub const JOBS: &[Job] = &[];
