//! The words and the order of Project.xsd.

use barwright_song::{BuiltinEffect, Channel, Control, DeviceRole, EqShape, ExpressionKind, Key, Role, Target, Unit};

use crate::xml::{Attributes, Document, Node};

pub struct Words<T: 'static>(&'static [(&'static str, T)]);

impl<T: Copy + PartialEq> Words<T> {
    pub fn meaning(&self, word: &str) -> Option<T> {
        self.0.iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|&(_, meaning)| meaning)
    }

    pub fn read(&self, document: &Document, node: Node, attribute: &str) -> Option<T> {
        self.meaning(document.attribute(node, attribute)?.trim())
    }

    pub fn word(&self, meaning: T) -> Option<String> {
        self.0.iter().find(|(_, known)| *known == meaning).map(|&(word, _)| word.to_owned())
    }
}

pub const BOOLEANS: Words<bool> = Words(&[("true", true), ("false", false), ("1", true), ("0", false)]);

pub const UNITS: Words<Unit> = Words(&[
    ("linear", Unit::Linear),
    ("normalized", Unit::Normalized),
    ("percent", Unit::Percent),
    ("decibel", Unit::Decibel),
    ("hertz", Unit::Hertz),
    ("semitones", Unit::Semitones),
    ("seconds", Unit::Seconds),
    ("beats", Unit::Beats),
    ("bpm", Unit::Bpm),
]);

pub const ROLES: Words<Role> = Words(&[
    ("regular", Role::Regular),
    ("master", Role::Master),
    ("effect", Role::Effect),
    ("submix", Role::Group),
    ("vca", Role::Vca),
]);

pub const DEVICE_ROLES: Words<DeviceRole> = Words(&[
    ("instrument", DeviceRole::Instrument),
    ("noteFX", DeviceRole::NoteEffect),
    ("audioFX", DeviceRole::AudioEffect),
    ("analyzer", DeviceRole::Analyzer),
]);

pub const EFFECTS: Words<BuiltinEffect> = Words(&[
    ("Equalizer", BuiltinEffect::Equalizer),
    ("Compressor", BuiltinEffect::Compressor),
    ("NoiseGate", BuiltinEffect::NoiseGate),
    ("Limiter", BuiltinEffect::Limiter),
]);

pub const SHAPES: Words<EqShape> = Words(&[
    ("highPass", EqShape::HighPass),
    ("lowPass", EqShape::LowPass),
    ("bandPass", EqShape::BandPass),
    ("highShelf", EqShape::HighShelf),
    ("lowShelf", EqShape::LowShelf),
    ("bell", EqShape::Bell),
    ("notch", EqShape::Notch),
]);

const EXPRESSIONS: Words<ExpressionKind> = Words(&[
    ("gain", ExpressionKind::Gain),
    ("pan", ExpressionKind::Pan),
    ("transpose", ExpressionKind::Transpose),
    ("timbre", ExpressionKind::Timbre),
    ("formant", ExpressionKind::Formant),
    ("pressure", ExpressionKind::Pressure),
]);

pub fn controls(effect: BuiltinEffect) -> &'static [&'static str] {
    match effect {
        BuiltinEffect::Equalizer => &["InputGain", "OutputGain"],
        BuiltinEffect::Compressor => {
            &["Attack", "AutoMakeup", "InputGain", "OutputGain", "Ratio", "Release", "Threshold"]
        }
        BuiltinEffect::NoiseGate => &["Attack", "Range", "Ratio", "Release", "Threshold"],
        BuiltinEffect::Limiter => &["Attack", "InputGain", "OutputGain", "Release", "Threshold"],
    }
}

pub fn is_timeline(name: &str) -> bool {
    matches!(name, "Lanes" | "Notes" | "Clips" | "ClipSlot" | "Markers" | "Warps" | "Audio" | "Video" | "Points")
}

pub fn is_point(name: &str) -> bool {
    name.ends_with("Point")
}

/// The timelines directly in a clip, a note or a `Lanes`.
pub fn contents(document: &Document, holder: Node) -> Vec<Node> {
    document.children(holder).filter(|&child| is_timeline(document.name(child))).collect()
}

/// The names that `parent` may hold, in their order.
pub fn child_order(parent: &str) -> &'static str {
    match parent {
        "Project" => "Application Transport Structure Arrangement Scenes",
        "Transport" => "Tempo TimeSignature",
        "Arrangement" => "Lanes Markers TempoAutomation TimeSignatureAutomation",
        "Track" => "Channel Track",
        "Channel" => "Devices Mute Pan Sends Volume",
        "Send" => "Enable Pan Volume",
        "Band" => "Freq Gain Q Enabled",
        "Points" | "TempoAutomation" | "TimeSignatureAutomation" => "Target RealPoint TimeSignaturePoint",
        // Devices.
        _ => "Parameters Enabled State Band Attack AutoMakeup InputGain OutputGain Range Ratio Release Threshold",
    }
}

/// What a `Target` that names no parameter is aimed at.
pub fn read_expression(document: &Document, target: Node) -> Option<Target> {
    let number = |name| document.token(target, name).and_then(|text| text.parse::<u8>().ok());
    let control = match document.token(target, "expression")?.as_str() {
        "channelController" => Control::Cc(number("controller").filter(|&number| number < 128)?),
        "channelPressure" => Control::Pressure,
        "polyPressure" => Control::KeyPressure(Key::new(number("key")?)?),
        "pitchBend" => Control::Bend,
        "programChange" => Control::Program,
        word => return EXPRESSIONS.meaning(word).map(Target::Expression),
    };
    Some(Target::Midi(number("channel").and_then(Channel::new).unwrap_or_default(), control))
}

pub fn describe_expression(target: Target) -> Attributes {
    let (channel, control) = match target {
        Target::Midi(channel, control) => (channel, control),
        Target::Expression(kind) => return vec![("expression", EXPRESSIONS.word(kind))],
        Target::Parameter(_) => return Vec::new(),
    };
    let (word, detail) = match control {
        Control::Cc(number) => ("channelController", Some(("controller", number))),
        Control::Pressure => ("channelPressure", None),
        Control::KeyPressure(key) => ("polyPressure", Some(("key", key.number()))),
        Control::Bend => ("pitchBend", None),
        Control::Program => ("programChange", None),
    };
    let numbers = [("channel", channel.index())].into_iter().chain(detail);
    let numbers = numbers.map(|(name, number)| (name, Some(number.to_string())));
    [("expression", Some(word.to_owned()))].into_iter().chain(numbers).collect()
}

/// Cubase adds an alpha, which the song has no use for.
pub fn read_color(document: &Document, node: Node) -> Option<[u8; 3]> {
    let text = document.token(node, "color")?;
    let digits = Some(text.trim_start_matches('#')).filter(|digits| matches!(digits.len(), 6 | 8))?;
    let [_, red, green, blue] = u32::from_str_radix(digits.get(..6)?, 16).ok()?.to_be_bytes();
    Some([red, green, blue])
}

pub fn color_text(color: Option<[u8; 3]>) -> Option<String> {
    color.map(|[red, green, blue]| format!("#{red:02x}{green:02x}{blue:02x}"))
}

pub fn unless_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

/// A number or a boolean. NaN is neither.
pub fn parse_value(text: &str) -> Option<f64> {
    let number = text.trim().parse::<f64>().ok().filter(|number| !number.is_nan());
    number.or_else(|| BOOLEANS.meaning(text.trim()).map(f64::from))
}

pub fn read_value(document: &Document, node: Node, attribute: &str) -> Option<f64> {
    parse_value(&document.attribute(node, attribute)?)
}

/// Empty text and `null` both mean that there is no value.
pub fn is_absent(text: &str) -> bool {
    matches!(text.trim(), "" | "null")
}
