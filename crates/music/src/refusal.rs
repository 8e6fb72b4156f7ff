//! Why an operation did nothing.

/// One line that tells its reader, a person or a model, what to do instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

pub type Result<T> = std::result::Result<T, Refusal>;

/// Makes a [`Refusal`] as `format!` makes a string.
macro_rules! refusal {
    ($($text:tt)*) => { $crate::Refusal(format!($($text)*)) };
}

/// Returns one.
macro_rules! refuse {
    ($($text:tt)*) => { return Err($crate::Refusal(format!($($text)*))) };
}

pub(crate) use {refusal, refuse};
