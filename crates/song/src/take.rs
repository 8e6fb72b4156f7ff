//! Alternatives that wait beside the song.

use serde::{Deserialize, Serialize};

use crate::{Chord, Curve, Entry, Id, KeyChange, Note, Span, Target, is_default};

/// Other content for one scope. It holds music, not a patch, so it can be kept however the song has moved since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Take {
    pub id: Id,
    pub name: String,
    pub span: Span,
    pub parts: Vec<TakePart>,
    /// The keys in force in the span. With none, that lane stays as it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keys: Option<Vec<KeyChange>>,
    /// The same for the chord lane.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chords: Option<Vec<Chord>>,
}

impl Take {
    /// One that changes nothing yet.
    pub fn new(id: Id, name: &str, span: Span) -> Self {
        Self { id, name: name.to_owned(), span, parts: Vec::new(), keys: None, chords: None }
    }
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

    /// Takes of the same bars go by their names' first bytes, so that they read A, B, C.
    fn rank(&self) -> i64 {
        let bytes = self.name.bytes().map(|byte| byte.to_ascii_uppercase()).chain(std::iter::repeat(0));
        bytes.take(7).fold(0, |rank, byte| rank << 8 | i64::from(byte))
    }
}
