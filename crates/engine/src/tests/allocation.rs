use assert_no_alloc::{AllocDisabler, assert_no_alloc, violation_count};
use barwright_song::{Id, Parameter, Unit};

use super::{RATE, band};
use crate::audio::{Stereo, peak};

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

#[test]
fn running_a_strip_allocates_nothing() {
    let mut song = band();
    // Enough to steal voices, and then to run out of room for the stolen ones.
    for key in 0..128 {
        song.note("Piano", key, 1.0, 1.0);
    }
    let knob = Parameter { plugin_id: Some(1), ..Parameter::new(Id(9000), "Mix", 0.0, Unit::Normalized) };
    song.edit("Echo", |track| track.devices[0].parameters.push(knob));
    song.automate("Echo", |_| Id(9000), &[(0.0, 0.0, true), (3.0, 1.0, false)]);
    song.automate("Echo", |track| track.devices[0].enabled.id, &[(2.0, 0.0, false)]);
    let mut graph = song.build().unwrap().0.graph;
    let frames = (3 * RATE).next_multiple_of(512);
    let (inputs, mut sounding) = ([Stereo::silent(frames)], 0);
    for strip in &mut graph.strips {
        let mut outputs = [Stereo::silent(frames), Stereo::silent(frames)];
        assert_no_alloc(|| strip.run(0, frames, &inputs, &mut outputs)).unwrap();
        sounding += usize::from(peak(outputs[0].all()) > 0.01);
    }
    assert_eq!((violation_count(), sounding), (0, 4));
    assert_no_alloc(|| drop(std::hint::black_box(vec![0_u8])));
    assert!(violation_count() > 0, "the trap is not armed");
}
