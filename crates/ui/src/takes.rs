//! The switch between the song and its takes.

use barwright_song::Take;
use barwright_workbench::{Command, SongState};
use egui::Ui;

use crate::Intent;
use crate::widgets::{chip, hint, primary_button, row};

/// `version` is 0 for the original, and 1 to 3 for takes A to C.
pub fn heard(song: &SongState, version: usize) -> Option<&Take> {
    *song.lettered_takes().get(version.checked_sub(1)?)?
}

pub fn show(ui: &mut Ui, song: &SongState, version: usize) -> Vec<Intent> {
    let takes = song.lettered_takes();
    let heard = heard(song, version);
    let switch = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let mut chosen = chip(ui, "Original", heard.is_none()).clicked().then_some(0);
        for ((number, letter), take) in (1..).zip(["A", "B", "C"]).zip(takes) {
            if take.is_some_and(|take| chip(ui, letter, number == version).on_hover_text(&take.name).clicked()) {
                chosen = Some(number);
            }
        }
        ui.add_space(6.0);
        ui.label(hint(heard.map_or("Takes switch at the next barline".to_owned(), |take| {
            format!("{}, {}", take.name, song.song.score.meter_map().bars(take.span))
        })));
        chosen
    };
    let (chosen, keeps) = row(ui, switch, |ui| primary_button(ui, "Keep", heard.is_some()).clicked());
    let kept = heard.filter(|_| keeps).map(|take| Intent::Workbench(Command::Keep(take.name.clone())));
    chosen.map(Intent::Hear).into_iter().chain(kept).collect()
}
