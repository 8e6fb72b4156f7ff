//! Barwright Notes, with its built-in sounds.

use barwright_song::Span;

use super::capture::{BEAT, events, named, open_song, pass, roll, send, struck};
use super::*;

fn notes_plugin(name: &str) -> Loaded {
    let plugin = Loaded::of_class(1);
    plugin.instance.learn(|host| host.track = Some(name.to_owned()));
    plugin.activated()
}

/// The left channel of some blocks from `beat`, or with none while the host is stopped.
fn listen(plugin: &Loaded, beat: Option<f64>, blocks: u32, midi: &[Midi]) -> Vec<f32> {
    let block = |index: u32| {
        let beat = beat.map(|beat| beat + f64::from(index) * BLOCK as f64 / BEAT);
        plugin.process(beat, [[1.0; BLOCK]; 2], if index == 0 { midi } else { &[] }, &RefCell::default())[0]
    };
    (0..blocks).flat_map(block).collect()
}

fn onset(audio: &[f32]) -> Option<usize> {
    audio.iter().position(|&sample| sample != 0.0)
}

fn is_loud(audio: &[f32]) -> bool {
    audio.iter().any(|sample| sample.abs() > 0.01) && audio.iter().all(|sample| sample.abs() < 1.0)
}

/// A song with a note on Lead at beat 1, and one on Bass at beat 0.5. The instance that is left has Bass.
fn two_tracks() -> Loaded {
    let [lead, bass] = [named("Lead"), named("Bass")];
    pass(&lead, &[(1.0, 0.5, 72)], 4.0);
    pass(&bass, &[(0.5, 0.25, 40)], 4.0);
    bass
}

fn playing(plugin: &Loaded, parts: usize) {
    wait_for(|| song(plugin).is_some() && plugin.instance.has_nothing_to_tell() && plugin.instance.parts() == parts);
}

#[test]
fn it_sounds_what_comes_in_and_sends_it_on_until_its_sounds_are_off() {
    let _home = Home::new();
    let plugin = notes_plugin("Keys");
    let audio = listen(&plugin, None, 8, &[(100, [0x90, 60, 100])]);
    assert!(is_loud(&audio) && (100..110).contains(&onset(&audio).unwrap()), "{:?}", onset(&audio));
    plugin.instance.set(|settings| settings.has_sounds = false);
    wait_for(|| onset(&listen(&plugin, None, 1, &[(0, [0x90, 62, 100])])).is_none());
    assert_eq!(struck(&roll(&plugin, &events(&[(0.5, 0.25, 64)]), 0.0, 1.0)), [(0.5, 64)]);
}

#[test]
fn it_plays_the_tracks_that_have_no_instance_and_sounds_as_saved() {
    let _home = Home::new();
    let (bass, plugin) = (two_tracks(), notes_plugin("Lead"));
    playing(&plugin, 1);
    let lead = listen(&plugin, Some(0.0), 60, &[]);
    assert!(is_loud(&lead) && (24_000..24_050).contains(&onset(&lead).unwrap()), "{:?}", onset(&lead));
    drop(bass);
    playing(&plugin, 2);
    let (saved, path) = (plugin.save(), song(&plugin).unwrap());
    drop(plugin);

    std::fs::remove_file(path).unwrap();
    let [first, second] = [37, 512].map(|block| {
        let plugin = Loaded::of_class(1);
        assert!(plugin.load(&saved));
        let plugin = plugin.activated();
        plugin.block.set(block);
        let play = |index| plugin.process(f64::from(index * block) / BEAT, SILENCE, &[], &RefCell::default())[0];
        (0..).flat_map(|index| play(index).into_iter().take(block as usize)).take(30_000).collect::<Vec<_>>()
    });
    assert!((12_000..12_050).contains(&onset(&first).unwrap()), "{:?}", onset(&first));
    assert!(first == second, "the size of the blocks makes no difference");
}

#[test]
fn it_plays_the_song_while_the_host_is_stopped_and_allocates_nothing() {
    let _home = Home::new();
    let (bass, plugin) = (two_tracks(), notes_plugin("Lead"));
    playing(&plugin, 1);
    assert_eq!(onset(&listen(&plugin, None, 60, &[])), None);
    plugin.instance.preview.ask(Some(Span::from_beats(0.5, 4.0)));
    let audio = listen(&plugin, None, 30, &[]);
    assert!(is_loud(&audio) && (12_000..12_050).contains(&onset(&audio).unwrap()), "{:?}", onset(&audio));

    drop(bass);
    send(&plugin, "/transpose --track Lead --by 2");
    playing(&plugin, 2);
    assert_eq!(open_song(&plugin).song.score.tracks.len(), 3);
    let heard = RefCell::new(Vec::with_capacity(64));
    let audio = assert_no_alloc::assert_no_alloc(|| {
        [None, Some(0.49), Some(0.99)].map(|beat| plugin.process(beat, SILENCE, &[(3, [0x90, 50, 99])], &heard)[0])
    });
    assert!(assert_no_alloc::violation_count() == 0 && is_loud(audio.as_flattened()));
    assert!(!plugin.instance.view().is_previewing, "the host has taken over");
}
