//! Alternatives that wait beside the song.

use serde::{Deserialize, Serialize};

use crate::{Curve, Entry, Id, Note, Span, Target};

/// Other content for one scope. It holds music, not a patch, so it can be kept however the song has moved since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Take {
    pub id: Id,
    pub name: String,
    pub span: Span,
    pub parts: Vec<TakePart>,
}

/// All that one track would play in the take's span, in song time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TakePart {
    pub track: Id,
    /// Names a new track to keep it on, if `track` has been removed.
    pub track_name: String,
    pub notes: Vec<Note>,
    /// Lanes that are not here stay as they are.
    pub curves: Vec<(Target, Curve)>,
}

impl Entry for Take {
    fn id(&self) -> Id {
        self.id
    }

    fn span(&self) -> Span {
        self.span
    }
}
