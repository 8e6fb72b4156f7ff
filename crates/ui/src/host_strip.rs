//! What the DAW reports, as a row of read-outs.

use barwright_song::{Id, MeterChange, MeterMap, Score, Ticks};
use egui::{Align, Color32, Label, Layout, Rect, RichText, Role, Ui, WidgetInfo, vec2};

use crate::HostView;
use crate::theme::{GUTTER, Palette};
use crate::widgets::{bold, region};

pub const HEIGHT: f32 = 42.0;
const UNKNOWN: &str = "–";

struct Readout {
    caption: &'static str,
    value: Option<String>,
    /// Its share of the strip's width.
    weight: f32,
    colour: Option<Color32>,
    tooltip: Option<String>,
}

impl Readout {
    fn new(caption: &'static str, weight: f32, value: Option<String>) -> Self {
        Self { caption, value: value.filter(|value| !value.trim().is_empty()), weight, colour: None, tooltip: None }
    }

    fn lit(self, on: Option<bool>, colour: Color32) -> Self {
        Self { colour: (on == Some(true)).then_some(colour), ..self }
    }

    fn show(self, ui: &mut Ui) {
        let palette = Palette::of(ui);
        ui.spacing_mut().item_spacing.y = 1.0;
        let caption = bold(self.caption.to_uppercase()).size(9.0).extra_letter_spacing(0.3).weak();
        ui.add(Label::new(caption).extend());
        let colour = if self.value.is_some() { self.colour.unwrap_or(palette.strong) } else { palette.weak };
        let value = self.value.as_deref().unwrap_or(UNKNOWN);
        let response = ui.add(Label::new(RichText::new(value).color(colour)).truncate());
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{}: {value}", self.caption)));
        let untold = self.value.is_none().then(|| "The DAW does not report this now".to_owned());
        if let Some(tooltip) = self.tooltip.or(untold) {
            response.on_hover_text(tooltip);
        }
    }
}

pub fn show(ui: &mut Ui, host: &HostView, score: Option<&Score>) {
    let palette = Palette::of(ui);
    let bars = bar_numbers(host, score);
    let word = |flag: Option<bool>, yes: &str, no: &str| flag.map(|flag| if flag { yes } else { no }.to_owned());
    let position = host.position().map(|at| position(bars.as_ref(), at));
    let tempo = host.bpm.filter(|bpm| bpm.is_finite()).map(|bpm| ((bpm * 100.0).round() / 100.0).to_string());
    let looped = host.loop_span().map(|span| match bars.as_ref().map(|map| map.bars(span)) {
        Some(bars) if bars.first == bars.last => bars.first.to_string(),
        Some(bars) => format!("{}-{}", bars.first, bars.last),
        None => format!("beats {}-{}", span.start.beats().floor() + 1.0, span.end.beats().ceil()),
    });
    let readouts = [
        Readout::new("Host", 74.0, host.host.clone()),
        Readout::new("State", 64.0, word(host.playing, "Playing", "Stopped")).lit(host.playing, palette.green),
        Readout::new("Position", 58.0, position),
        Readout::new("Tempo", 53.0, tempo),
        meter(host, score, palette),
        Readout::new("Loop", 60.0, looped),
        Readout::new("Track", 70.0, host.track.clone()),
        Readout::new("Selected", 50.0, word(host.selected, "Yes", "No")).lit(host.selected, palette.accent),
    ];
    let strip = ui.max_rect().shrink2(vec2(GUTTER, 6.0));
    let unit = strip.width() / readouts.iter().map(|readout| readout.weight).sum::<f32>();
    let mut left = strip.left();
    for readout in readouts {
        let width = (readout.weight * unit).floor();
        let cell = Rect::from_x_y_ranges(left..=left + width - 4.0, strip.y_range());
        let mut cell = region(ui, readout.caption, cell, Layout::top_down(Align::Min));
        cell.set_clip_rect(ui.clip_rect());
        readout.show(&mut cell);
        left += width;
    }
}

/// Warns when the song is in another meter, as its bar numbers then differ from the DAW's.
fn meter(host: &HostView, score: Option<&Score>, palette: &Palette) -> Readout {
    let ours = score.map(|score| score.meter_map().meter_at(host.position().unwrap_or_default()));
    let other = ours.filter(|&ours| host.meter.is_some_and(|theirs| theirs != ours));
    Readout {
        colour: other.map(|_| palette.amber),
        tooltip: other.map(|ours| format!("The song is in {ours} here, so its bar numbers may differ from the DAW's")),
        ..Readout::new("Meter", 44.0, host.meter.map(|meter| meter.to_string()))
    }
}

/// A host tells only the meter of the moment, so a song that changes meter counts bars better.
fn bar_numbers(host: &HostView, score: Option<&Score>) -> Option<MeterMap> {
    let changes = score.is_some_and(|score| score.meter.iter().any(|change| change.at > Ticks::ZERO));
    match host.meter.filter(|_| !changes) {
        Some(meter) => Some(MeterMap::new([&MeterChange { id: Id::default(), at: Ticks::ZERO, meter }])),
        None => score.map(Score::meter_map),
    }
}

/// Bar and beat. A count-in has bars 0, -1 and so on.
fn position(bars: Option<&MeterMap>, at: Ticks) -> String {
    let Some(map) = bars else { return format!("beat {}", at.beats().floor() + 1.0) };
    let meter = map.meter_at(at);
    let (bar, into) = if at < Ticks::ZERO {
        (at.0.div_euclid(meter.bar_length().0) + 1, at.0.rem_euclid(meter.bar_length().0))
    } else {
        let bar = map.bar_at(at);
        (i64::from(bar), (at - map.bar_start(bar)).0)
    };
    format!("{bar}.{}", into / meter.pulse().0 + 1)
}
