//! What chord detection weighs. They were fitted to the odd-numbered chorales of `cargo xtask bench chords` together
//! with generated pop textures. The even-numbered chorales are held out: never tune on them.

// How much a note insists on being in the chord, beside a long one in an inner voice.
pub const PASSING: f64 = 0.5;
pub const LEANING: f64 = 0.8;
pub const OFF_BEAT: f64 = 1.1;
pub const SUSPENDED: f64 = 0.6;
pub const TOP_VOICE: f64 = 0.7;
pub const BOTTOM_VOICE: f64 = 1.3;
pub const RINGING: f64 = 0.8;
pub const DOUBLING: f64 = 0.3;

// Costs for each eighth note, where such a note outside the chord costs 1.
pub const NO_ROOT: f64 = 0.7;
pub const NO_THIRD: f64 = 0.25;
pub const NO_FIFTH: f64 = 0.05;
pub const NO_SEVENTH: f64 = 0.5;
pub const UNHEARD_AND_FOREIGN: f64 = 0.3;
pub const THIRD_IN_BASS: f64 = 0.22;
pub const FIFTH_IN_BASS: f64 = 0.3;
pub const SEVENTH_IN_BASS: f64 = 0.3;
pub const OTHER_BASS: f64 = 0.1;
/// With little above it, the bass is most likely the root.
pub const THIN_INVERSION: f64 = 0.25;
pub const DIMINISHED: f64 = 0.05;
pub const AUGMENTED: f64 = 0.4;
pub const SUS4: f64 = 0.4;
pub const SUS2: f64 = 0.6;
pub const POWER: f64 = 0.2;
pub const DOMINANT_SEVENTH: f64 = 0.1;
pub const MAJOR_SEVENTH: f64 = 0.25;
pub const MINOR_SEVENTH: f64 = 0.2;
pub const DIMINISHED_SEVENTH: f64 = 0.2;
pub const SUSPENDED_SEVENTH: f64 = 0.5;
/// A tone that sounds for this share of a chord is fully there.
pub const ENOUGH: f64 = 0.2;

// Costs for each change of chord.
pub const ON_BARLINE: f64 = 0.5;
pub const ON_HALF_BAR: f64 = 0.9;
pub const ON_BEAT: f64 = 1.3;
pub const OFF_THE_BEAT: f64 = 1.6;
/// Within a bar, where fewer than three pitch classes sound.
pub const WHERE_THIN: f64 = 0.9;
pub const NEW_BASS_DISCOUNT: f64 = 0.45;
/// For each of up to four notes that start there.
pub const ONSET_DISCOUNT: f64 = 0.1;
/// For a root that falls a fifth, and for a leading-note chord that resolves.
pub const CADENCE_DISCOUNT: f64 = 0.3;
/// For each barline that a chord is held across.
pub const ACROSS_BARLINE: f64 = 0.4;
/// For a chord that lasts an eighth note.
pub const FLEETING: f64 = 0.05;
