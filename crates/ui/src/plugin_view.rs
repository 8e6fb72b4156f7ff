//! The plugin's editor.

use barwright_song::{Id, Scope, SongId, Span, Ticks};
use barwright_workbench::{Command, CommandHelp, ModelStatus, SongState, State};
use egui::{Align, Color32, Label, Layout, Rect, ScrollArea, Theme, Ui, vec2};

use crate::chat::{self, Chat};
use crate::composer::{Composer, Submitted};
use crate::files::{self, ExportForm, OpenForm};
use crate::roll::Roll;
use crate::scope::ScopeField;
use crate::settings::{self, ModelForm};
use crate::theme::{CONTROL, GUTTER, Palette};
use crate::toolbar::{self, Sheet};
use crate::widgets::{alert, bold, centred_page, hint, region, row, sheet};
use crate::{HostView, InstanceView, Intent, host_strip, listening, snapshot, takes};

/// A row of controls with its margins.
const BAR: f32 = CONTROL + 10.0;
/// Below this width, labels give way.
const NARROW: f32 = 620.0;

/// The plugin's editor. Keep one for each instance: it holds the unsent text and the scope.
#[derive(Default)]
pub struct PluginView {
    song: Option<SongId>,
    roll: Roll,
    chat: Chat,
    scope: ScopeField,
    /// The last of a script's selections that the scope took.
    selection: Option<u64>,
    composer: Composer,
    commands: Option<Vec<CommandHelp>>,
    sheet: Option<Sheet>,
    open: OpenForm,
    export: ExportForm,
    model: Option<ModelForm>,
    /// Kept here, as each opening of the window has a new context.
    theme: Option<Theme>,
    asked_for_model: bool,
    typing: bool,
}

impl PluginView {
    /// Width and height, in points.
    pub const DEFAULT_SIZE: (u32, u32) = (760, 560);
    pub const MIN_SIZE: (u32, u32) = (480, 400);

    /// Fills `ui`, background included. It asks for no repaints while idle: the caller does when its arguments change.
    ///
    /// The message box always covers the point half way across and 28 points above the bottom.
    pub fn show(&mut self, ui: &mut Ui, state: &State, host: &HostView, instance: &InstanceView) -> Vec<Intent> {
        let mut intents = self.catch_up(ui, state);
        let palette = Palette::of(ui);
        let song = state.song.as_ref();
        let score = song.map(|song| &song.song.score);
        let bound = instance.track.filter(|&track| score.is_some_and(|score| score.track(track).is_some()));
        let followed = Scope { tracks: bound.into_iter().collect(), span: host.loop_span().filter(|_| song.is_some()) };

        let window = ui.available_rect_before_wrap();
        ui.painter().rect_filled(window, 0, palette.canvas);
        let mut rest = window;
        let mut bar = inset(&mut band(ui, &mut rest, "toolbar", BAR + 2.0, palette.panel));
        let more = |ui: &mut Ui, intents: &mut Vec<Intent>| {
            let whole = score.map(|score| score.meter_map().whole_bars(Span::new(Ticks::ZERO, score.end())));
            listening::sounds(ui, host, instance, self.scope.resolve(&followed).span.or(whole), intents);
            listening::show(ui, host, instance, intents);
        };
        if let Some(asked) = toolbar::show(&mut bar, state, &mut intents, more) {
            self.open_sheet(asked, state);
        }
        host_strip::show(&mut band(ui, &mut rest, "host", host_strip::HEIGHT, palette.well), host, score);
        if let Some(song) = song {
            self.roll.update(song, bound, takes::heard(song, instance.version).map(|take| take.id));
            let mut bar = inset(&mut band(ui, &mut rest, "track", BAR, palette.panel));
            intents.extend(self.track_bar(&mut bar, song, bound, instance).map(Intent::Bind));
            let height = ((window.height() - 400.0) * 0.36 + 68.0).clamp(48.0, 260.0).round();
            let mut roll = band(ui, &mut rest, "roll", height, palette.well);
            if let Some(span) = self.roll.show(&mut roll, song, &self.scope.resolve(&followed), host) {
                self.scope.point_at(span);
                ui.ctx().request_repaint();
            }
            if !song.song.takes.is_empty() {
                let mut bar = inset(&mut band(ui, &mut rest, "takes", BAR, palette.panel));
                intents.extend(takes::show(&mut bar, song, instance.version));
            }
        }
        let (middle, bottom) = rest.split_top_bottom_at_y(rest.bottom() - BAR - self.composer.height() - 10.0);
        let mut middle = region(ui, "middle", middle, Layout::top_down(Align::Min));
        middle.shrink_clip_rect(middle.max_rect());
        let commands = self.middle(&mut middle, state, instance).into_iter();
        let commands = commands.chain(self.bottom(ui, bottom, state, &followed)).chain(self.sheet(ui, state));
        intents.extend(commands.map(Intent::Workbench));

        ui.advance_cursor_after_rect(window);
        self.typing = ui.ctx().text_edit_focused();
        intents
    }

    /// A text box had the focus in the last frame, so the host should not get the keys.
    pub fn wants_keyboard(&self) -> bool {
        self.typing
    }

    fn catch_up(&mut self, ui: &Ui, state: &State) -> Vec<Intent> {
        if let Some(theme) = self.theme.filter(|&theme| theme != ui.ctx().theme()) {
            ui.ctx().set_theme(theme);
            ui.ctx().request_repaint();
        }
        let song = state.song.as_ref().map(|song| song.song.id);
        if std::mem::replace(&mut self.song, song) != song {
            (self.roll, self.chat, self.scope) = Default::default();
        }
        if let Some((id, scope)) = &state.selection
            && self.selection.replace(*id) != Some(*id)
        {
            self.scope.set(scope.clone());
        }
        let unchecked = state.model == ModelStatus::Unchecked;
        let asked = std::mem::replace(&mut self.asked_for_model, unchecked);
        (unchecked && !asked).then_some(Intent::Workbench(Command::CheckModel)).into_iter().collect()
    }

    fn track_bar(&mut self, ui: &mut Ui, song: &SongState, bound: Option<Id>, instance: &InstanceView) -> Option<Id> {
        let narrow = ui.available_width() < NARROW;
        let picker = |ui: &mut Ui| {
            let chosen = toolbar::track_picker(ui, &song.song.score, bound, if narrow { 156.0 } else { 190.0 });
            toolbar::sounding_badge(ui, instance);
            chosen
        };
        let (chosen, ()) = row(ui, picker, |ui| self.roll.legend(ui, narrow));
        chosen.inspect(|_| self.scope.follow_track())
    }

    /// The chat, or what to do first.
    fn middle(&mut self, ui: &mut Ui, state: &State, instance: &InstanceView) -> Option<Command> {
        for message in [instance.message.as_deref(), self.scope.error()].into_iter().flatten() {
            let margin = egui::Margin { bottom: 0, ..egui::Margin::symmetric(GUTTER as i8, 8) };
            let area = ScrollArea::vertical().id_salt(message).max_height(ui.available_height() / 2.0);
            egui::Frame::new().inner_margin(margin).show(ui, |ui| area.show(ui, |ui| alert(ui, message)));
        }
        let mut command = None;
        if state.song.is_none() {
            // A failed import is reported in the chat, so both need room.
            let has_chat = !state.chat.is_empty() || state.busy;
            let height = if has_chat { (ui.available_height() - 60.0).min(164.0) } else { ui.available_height() };
            ui.allocate_ui(vec2(ui.available_width(), height.max(0.0)), |ui| {
                centred_page(ui, "welcome", 140.0, |ui| {
                    ui.label(bold("Bring in your song").heading().strong());
                    command = ui.add_enabled_ui(!state.busy, |ui| self.open.show(ui)).inner;
                });
            });
        }
        if !state.chat.is_empty() || state.busy {
            self.chat.show(ui, state);
        } else if state.song.is_some() {
            let commands = self.commands.get_or_insert_with(barwright_workbench::commands);
            if let Some(example) = chat::suggestions(ui, commands, &state.model) {
                self.composer.propose(example);
            }
        }
        command
    }

    /// The scope, the model's light and the message box.
    fn bottom(&mut self, ui: &mut Ui, rect: Rect, state: &State, followed: &Scope) -> Option<Command> {
        let palette = Palette::of(ui);
        ui.painter().rect_filled(rect, 0, palette.panel);
        ui.painter().hline(rect.x_range(), rect.top(), palette.hairline());
        let (above, below) = rect.split_top_bottom_at_y(rect.top() + BAR);
        let scope =
            |ui: &mut Ui| state.song.as_ref().is_some_and(|song| self.scope.show(ui, &song.song.score, followed));
        let status = |ui: &mut Ui| {
            let size = vec2(if rect.width() < NARROW { 130.0 } else { 240.0 }, CONTROL);
            let shown = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
                if self.composer.is_queued() {
                    ui.add(Label::new(hint("Sends after this turn").color(palette.accent)));
                    return false;
                }
                settings::status_button(ui, &state.model).clicked()
            });
            shown.inner
        };
        let (entered, wants_settings) =
            row(&mut inset(&mut region(ui, "scope", above, Layout::default())), scope, status);
        if entered {
            // Its Enter is spent, and must not also send the message.
            ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter));
            self.composer.focus();
        }
        if wants_settings {
            self.open_sheet(Sheet::Settings, state);
        }
        let outline = below.shrink2(vec2(GUTTER, 0.0)).with_max_y(below.bottom() - 10.0);
        let commands = self.commands.get_or_insert_with(barwright_workbench::commands);
        let mut ui = region(ui, "composer", outline, Layout::default());
        Some(match self.composer.show(&mut ui, state, commands, self.sheet.is_none())? {
            Submitted::Stop => Command::Cancel,
            Submitted::Text(text) => match files::song_file(&text) {
                Some(path) => Command::Open(path),
                None => Command::Send { text, scope: self.scope.resolve(followed) },
            },
        })
    }

    fn open_sheet(&mut self, sheet: Sheet, state: &State) {
        if let Some(song) = state.song.as_ref().filter(|_| sheet == Sheet::Export) {
            self.export.propose(&toolbar::song_name(song));
        }
        // A dialog left over from an earlier sheet must not answer this one.
        self.open = OpenForm::default();
        self.sheet = Some(sheet);
    }

    fn sheet(&mut self, ui: &Ui, state: &State) -> Option<Command> {
        let mut command = None;
        let stays = match self.sheet? {
            Sheet::Open => sheet(ui, "Open a song", |ui| command = self.open.show(ui)) && command.is_none(),
            Sheet::Export => sheet(ui, "Export the song", |ui| command = self.export.show(ui)) && command.is_none(),
            Sheet::Snapshot => {
                let form = |ui: &mut Ui| command = state.song.as_ref().and_then(|song| snapshot::form(ui, song));
                sheet(ui, "Snapshots from the DAW", form) && command.is_none()
            }
            Sheet::Settings => sheet(ui, "Model and appearance", |ui| {
                command = self.model.get_or_insert_with(|| ModelForm::new(state)).show(ui, state);
                self.theme = settings::appearance(ui).or(self.theme);
            }),
        };
        if !stays {
            (self.sheet, self.model) = (None, None);
            ui.ctx().request_repaint();
        }
        command
    }
}

/// Cuts a strip off the top of `rest`, with a line under it.
fn band(ui: &mut Ui, rest: &mut Rect, name: &str, height: f32, fill: Color32) -> Ui {
    let (strip, below) = rest.split_top_bottom_at_y(rest.top() + height);
    *rest = below;
    ui.painter().rect_filled(strip, 0, Palette::of(ui).line);
    let strip = strip.with_max_y(strip.bottom() - 1.0);
    ui.painter().rect_filled(strip, 0, fill);
    region(ui, name, strip, Layout::default())
}

/// One row of controls in the middle of a strip.
fn inset(strip: &mut Ui) -> Ui {
    let outer = strip.max_rect();
    let top = (outer.center().y - CONTROL / 2.0).round();
    let rect = Rect::from_x_y_ranges(outer.x_range().shrink(GUTTER), top..=top + CONTROL);
    region(strip, "row", rect, Layout::default())
}
