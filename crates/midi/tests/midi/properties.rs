use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// Any event but a note, in hex.
fn other_event() -> impl Strategy<Value = String> {
    let formats = (0..12usize, 0..16u8, 0..128u8, 0..128u8);
    formats.prop_map(|(kind, channel, a, b)| match kind {
        0..=2 => format!("{}{channel:x}{a:02x}{b:02x}", ["a", "b", "e"][kind]),
        3 | 4 => format!("{}{channel:x}{a:02x}", ["c", "d"][kind - 3]),
        5 => format!("f003{a:02x}{b:02x}f7"),
        6 => format!("f701{a:02x}"),
        7 => format!("ff5103{:02x}{a:02x}{b:02x}", channel + 1),
        8 => format!("ff5804{channel:02x}{:02x}{a:02x}{b:02x}", a % 6),
        9 => format!("ff5902{:02x}{:02x}", channel.wrapping_sub(8), a % 2),
        _ => format!("ff{:02x}02{:02x}{b:02x}", [1, 3, 5, 6, 0x7f][usize::from(a) % 5], a * 2),
    })
}

/// Notes that overlap, have no length or end nothing, among other events, with many to a tick.
fn any_track() -> impl Strategy<Value = String> {
    let note = (any::<bool>(), 0..2usize, 1..128u8, any::<bool>());
    let step = (select(&[0, 0, 0, 1, 7, 96, 127]), prop::option::weighted(0.4, other_event()), note);
    prop::collection::vec(step, 0..40).prop_map(|steps| {
        let (mut text, mut sounding, mut struck_now) = (String::new(), [0u32; 2], [false; 2]);
        for (delta, other, (is_on, key, velocity, as_zero)) in steps {
            // A key that is let go on the tick that it was struck again is the one order that export changes.
            let delta = if other.is_none() && !is_on && struck_now[key] && sounding[key] > 1 { 1 } else { delta };
            struck_now = struck_now.map(|struck| struck && delta == 0);
            text += &format!("{delta:02x}");
            text += &other.unwrap_or_else(|| {
                sounding[key] = if is_on { sounding[key] + 1 } else { sounding[key].saturating_sub(1) };
                struck_now[key] |= is_on;
                let (status, velocity) = if is_on {
                    (9, velocity)
                } else if as_zero {
                    (9, 0)
                } else {
                    (8, velocity)
                };
                format!("{status}0{key:02x}{velocity:02x}")
            });
        }
        text + &"01800000".repeat(sounding[0] as usize) + &"01800100".repeat(sounding[1] as usize)
    })
}

fn any_file() -> impl Strategy<Value = Vec<u8>> {
    let divisions = select(&[1, 96, 220, 480, 15_360, 32_767, 0xe728, 0xe350]);
    (0..3u16, divisions, prop::collection::vec(any_track(), 1..4)).prop_map(|(format, division, tracks)| {
        let tracks: Vec<&str> = tracks.iter().map(String::as_str).take(if format == 0 { 1 } else { 3 }).collect();
        file(format, division, &tracks)
    })
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_event_keeps_its_track_tick_and_order(bytes in any_file()) {
        prop_assert_eq!(exported(&song(&bytes)), read(&bytes));
    }

    #[test]
    fn whatever_a_damaged_file_gives_is_exported_whole(
        mut bytes in any_file(),
        blows in prop::collection::vec(any::<(Index, u8)>(), 1..6),
        from in 0.0..4.0,
    ) {
        blows.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        if import(&bytes).is_ok() {
            let count = |song: &Song| (0..song.score.tracks.len()).map(|index| notes(song, index).len()).sum::<usize>();
            let first = song(&bytes);
            prop_assert_eq!(count(&song(&export(&first, &ExportOptions::default()).unwrap().0)), count(&first));
            let range = ExportOptions { span: Some(Span::from_beats(from, 5.0)), ..ExportOptions::default() };
            prop_assert!(count(&song(&export(&first, &range).unwrap().0)) <= count(&first));
        }
    }
}
