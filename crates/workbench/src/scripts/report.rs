//! What a script says that its DAW holds.

use std::collections::BTreeMap;

use barwright_song::{
    Channel, Control, Curve, Id, Key, Marker, Meter, MeterChange, Note, Point, Span, Target, Ticks, Velocity,
};

use super::wire::{self, Fields};

/// Its entries have no ids yet.
#[derive(Debug, Default)]
pub struct Report {
    pub daw: String,
    pub project: String,
    /// What it lists in full, so that whatever of that kind it lacks is gone from the DAW.
    complete: Vec<String>,
    pub range: Option<Span>,
    pub tempo: Vec<Point>,
    pub meter: Vec<MeterChange>,
    pub markers: Vec<Marker>,
    pub tracks: Vec<DawTrack>,
    /// What the script told the user.
    pub messages: Vec<String>,
}

#[derive(Debug, Default)]
pub struct DawTrack {
    /// The DAW's own.
    pub id: String,
    pub name: String,
    pub is_selected: bool,
    /// Changes with the track's controllers. An offer gives it back.
    pub stamp: String,
    /// Where the script could see. With none, that is everywhere.
    pub windows: Vec<Span>,
    pub notes: Vec<Note>,
    pub curves: BTreeMap<Target, Curve>,
}

impl Report {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut report = Self::default();
        for (fields, number) in wire::lines(text)? {
            report.read(fields).ok_or_else(|| format!("line {number} is damaged"))?;
        }
        let curves = report.tracks.iter_mut().flat_map(|track| track.curves.values_mut());
        for points in curves.map(|curve| &mut curve.0).chain([&mut report.tempo]) {
            points.sort_by_key(|point| point.at);
        }
        Ok(report)
    }

    pub fn lists_all(&self, kind: &str) -> bool {
        self.complete.iter().any(|listed| listed == kind)
    }

    /// Lines and fields that are not known are passed over, so that a version can grow.
    fn read(&mut self, mut fields: Fields) -> Option<()> {
        let fields = &mut fields;
        match fields.word()? {
            "project" => (self.daw, self.project) = (fields.text()?, fields.text()?),
            "all" => self.complete.push(fields.text()?),
            "range" => self.range = Some(span(fields)?),
            "message" => self.messages.push(fields.text()?),
            "tempo" => {
                let (at, millionths) = (fields.ticks()?, fields.number::<std::num::NonZeroU64>()?);
                let point = Point::step(Id(0), at, millionths.get() as f64 / 1e6);
                self.tempo.push(Point { ramp: fields.flag()?, ..point });
            }
            "meter" => {
                let (at, meter) = (fields.ticks()?, Meter::new(fields.number::<u16>()?, fields.number::<u16>()?)?);
                self.meter.push(MeterChange { id: Id(0), at, meter });
            }
            "marker" => self.markers.push(Marker { id: Id(0), at: fields.ticks()?, name: fields.text()?, color: None }),
            "track" => {
                let (id, name, is_selected, stamp) = (fields.text()?, fields.text()?, fields.flag()?, fields.text()?);
                if id.is_empty() || self.tracks.iter().any(|track| track.id == id) {
                    return None;
                }
                self.tracks.push(DawTrack { id, name, is_selected, stamp, ..DawTrack::default() });
            }
            "window" => self.tracks.last_mut()?.windows.push(span(fields)?),
            "note" => self.tracks.last_mut()?.notes.push(note(fields)?),
            "point" => {
                let (control, channel) = (control(fields.word()?)?, Channel::new(fields.number::<u8>()?)?);
                let point = Point::step(Id(0), fields.ticks()?, control.value_of(fields.number()?));
                let curve = self.tracks.last_mut()?.curves.entry(Target::Midi(channel, control)).or_default();
                curve.0.push(Point { ramp: fields.flag()? && control.can_ramp(), ..point });
            }
            _ => {}
        }
        Some(())
    }
}

fn span(fields: &mut Fields) -> Option<Span> {
    Some(Span::new(fields.ticks()?, fields.ticks()?)).filter(|span| !span.is_empty())
}

fn note(fields: &mut Fields) -> Option<Note> {
    let (start, length) = (fields.ticks()?, fields.ticks().filter(|&length| length >= Ticks::ZERO)?);
    let (key, velocity) = (Key::new(fields.number::<u8>()?)?, Velocity::from_midi(fields.number()?));
    Some(Note { channel: Channel::new(fields.number::<u8>()?)?, ..Note::new(Id(0), start, length, key, velocity) })
}

/// Reads what [`Control`] displays.
fn control(word: &str) -> Option<Control> {
    let numbered = |prefix: &str| word.strip_prefix(prefix)?.parse::<u8>().ok().filter(|&number| number < 128);
    match word {
        "bend" => Some(Control::Bend),
        "pressure" => Some(Control::Pressure),
        "program" => Some(Control::Program),
        _ => numbered("cc").map(Control::Cc).or_else(|| Key::new(numbered("pressure")?).map(Control::KeyPressure)),
    }
}
