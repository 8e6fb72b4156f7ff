//! Controllers, bend, pressure and programs, with the state that they have reached when a range starts.

use std::collections::{BTreeMap, HashSet};

use barwright_song::{Channel, Control, Id, Message, Score, Target, Ticks};

use super::order;
use super::sheet::{Place, Timed, Window};
use crate::status;

/// 8 ms at 120 bpm: smooth to the ear, and no flood for a MIDI cable.
const RAMP_SPACING: Ticks = Ticks(Ticks::BEAT.0 / 64);

/// One value, sent before the window.
struct Earlier {
    at: Ticks,
    order: u16,
    channel: Channel,
    control: Control,
    value: u16,
}

/// What must be sent first, then each lane.
pub(super) fn runs(score: &Score, track: Id, window: Window) -> Vec<Vec<Timed>> {
    let (mut runs, mut earlier) = (vec![Vec::new()], Vec::new());
    for target in score.targets(track) {
        let Target::Midi(channel, control) = target else { continue };
        let curve = score.curve(track, target);
        let drawn: HashSet<Ticks> = curve.0.iter().map(|point| point.at).collect();
        let steps = curve.midi_steps(control, RAMP_SPACING);
        let (before, after) = steps.split_at(steps.partition_point(|(point, _)| point.at < window.span.start));
        let is_set_afresh = after.first().is_some_and(|(point, _)| point.at == window.span.start);
        let chased = match control {
            Control::Cc(6 | 38 | 96..=101) => before.len(),
            // These act once, and leave no state.
            Control::KeyPressure(_) | Control::Cc(84 | 88 | 120 | 123) => 0,
            _ => usize::from(!is_set_afresh).min(before.len()),
        };
        let chased = before[before.len() - chased..].iter();
        earlier.extend(chased.map(|&(point, value)| Earlier {
            at: point.at,
            order: point.order,
            channel,
            control,
            value,
        }));
        let within = after.iter().take_while(|(point, _)| point.at < window.span.end).map(|&(point, value)| {
            let place = if drawn.contains(&point.at) { Place::of(point.order) } else { Place::Sample };
            Timed::new(point.at - window.zero, place, message(channel, control, value))
        });
        runs.push(within.collect());
    }
    let at = window.span.start - window.zero;
    runs[0] = chase(earlier).into_iter().map(|message| Timed::new(at, Place::First, message)).collect();
    runs
}

/// The values in the order that they were sent, which matters to banks and resets. Data entry only means something
/// with the parameter that was selected at the time, so each parameter is selected again and given its last value.
fn chase(mut earlier: Vec<Earlier>) -> Vec<Message> {
    /// The controller for the number's high half, which tells RPN from NRPN, then its two halves.
    type Number = (u8, [Option<u16>; 2]);
    earlier.sort_by_key(|sent| (sent.at, sent.order, order::precedence(&message(sent.channel, sent.control, 0))));
    let mut messages = Vec::new();
    let mut selected: BTreeMap<Channel, Number> = BTreeMap::new();
    let mut entered: BTreeMap<(Channel, Option<Number>), Vec<Message>> = BTreeMap::new();
    for Earlier { channel, control, value, .. } in earlier {
        match control {
            Control::Cc(cc @ 98..=101) => {
                let number = selected.entry(channel).or_default();
                number.0 = cc | 1;
                number.1[usize::from(cc % 2 == 0)] = Some(value);
            }
            Control::Cc(cc @ (6 | 38 | 96 | 97)) => {
                let data = entered.entry((channel, selected.get(&channel).copied())).or_default();
                if cc == 6 {
                    data.clear();
                }
                data.push(message(channel, control, value));
            }
            _ => messages.push(message(channel, control, value)),
        }
    }
    let select = |channel, (high, halves): Number| {
        [high, high - 1]
            .into_iter()
            .zip(halves)
            .filter_map(move |(cc, half)| Some(message(channel, Control::Cc(cc), half?)))
    };
    for ((channel, number), data) in entered {
        messages.extend(number.into_iter().flat_map(|number| select(channel, number)).chain(data));
    }
    messages.extend(selected.into_iter().flat_map(|(channel, number)| select(channel, number)));
    messages
}

fn message(channel: Channel, control: Control, value: u16) -> Message {
    let low = (value & 0x7f) as u8;
    let (kind, first, second) = match control {
        Control::Cc(number) => (status::CONTROLLER, number & 0x7f, low),
        Control::Bend => (status::BEND, low, (value >> 7) as u8),
        Control::Pressure => (status::PRESSURE, low, 0),
        Control::KeyPressure(key) => (status::KEY_PRESSURE, key.number(), low),
        Control::Program => (status::PROGRAM, low, 0),
    };
    Message::Stray([kind | channel.index(), first, second])
}
