//! What hosts do to a plugin, beyond playing it straight through.

use super::capture::{Events, events, named, pass, roll, send, stop};
use super::*;

#[test]
fn notes_and_controllers_come_out_on_their_samples_across_a_loop_jump() {
    let _home = Home::new();
    let plugin = named("Lead");
    let controllers: Events =
        vec![(0.125, [0xb0, 1, 30]), (0.25, [0xb0, 11, 90]), (0.375, [0xb0, 64, 127]), (0.5, [0xe0, 0, 96])];
    roll(&plugin, &[events(&[(0.0, 0.625, 60)]), controllers.clone()].concat(), 0.0, 4.0);
    stop(&plugin);
    wait_for(|| plugin.instance.has_nothing_to_tell());
    send(&plugin, "/transpose --by 12");
    // A value that the instrument has already is not sent again.
    plugin.process(None, SILENCE, &[(0, [0xb0, 1, 0]), (0, [0xb0, 11, 127]), (0, [0xe0, 0, 64])], &RefCell::default());
    // Nothing comes in, so all that comes out is the song's.
    let expected = [vec![(0.0, [0x90, 72, 100])], controllers, vec![(0.625, [0x80, 72, 64])]].concat();
    for block in [1, 37, 512] {
        plugin.block.set(block);
        for _turn in 0..2 {
            let mut heard = roll(&plugin, &Vec::new(), 0.0, 0.75);
            // The jump also puts the controllers back as they were at the start.
            heard.retain(|&(at, [status, ..])| at > 0.0 || status == 0x90);
            assert_eq!(heard, expected, "blocks of {block}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn two_hundred_loads_and_unloads_leave_no_thread_or_instance() {
    let home = Home::new();
    let first = named("Bass");
    pass(&first, &[(0.0, 1.0, 60)], 2.0);
    let saved = first.save();
    drop(first);
    for count in 0..200 {
        let plugin = Loaded::of_class(count % 2);
        assert!(plugin.load(&saved));
        let plugin = plugin.listening();
        plugin.process(0.0, SILENCE, &[(0, [0x90, 60, 100])], &RefCell::default());
        let instance = std::sync::Arc::downgrade(&plugin.instance);
        drop(plugin);
        wait_for(|| instance.strong_count() == 0);
    }
    wait_for(|| our_threads() == 0);
    assert_eq!(std::fs::read_dir(home.folder.path().join("link")).unwrap().count(), 0);
}
