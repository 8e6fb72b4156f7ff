//! Operations on key, chords and voicing.

mod chords;
mod clear_mud;
mod detect_chords;
mod follow_chords;
mod part;
mod set_chords;
mod set_key;
mod smooth_voices;
mod voice_chords;

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![
        Definition::of::<chords::Chords>(),
        Definition::of::<detect_chords::DetectChords>(),
        Definition::of::<set_chords::SetChords>(),
        Definition::of::<set_key::SetKey>(),
        Definition::of::<voice_chords::VoiceChords>(),
        Definition::of::<follow_chords::FollowChords>(),
        Definition::of::<clear_mud::ClearMud>(),
        Definition::of::<smooth_voices::SmoothVoices>(),
    ]
}
