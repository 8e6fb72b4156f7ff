//! Why a turn ended early.

use std::time::Duration;

/// Each is one line that says what to do. None holds the key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TurnError {
    #[error("cancelled")]
    Cancelled,
    #[error("the model was not done after {steps} steps: ask for less at once, or allow more steps")]
    OutOfSteps { steps: u32 },
    #[error("the model was not done after {} s: ask for less at once, or allow more time", .after.as_secs_f32())]
    TimedOut { after: Duration },
    #[error("cannot reach the model at {url} ({why}): start its server, or check the address")]
    Unreachable { url: String, why: String },
}
