//! Which tracks can be heard, and by what routes: outputs, sends, mute and solo.

use std::collections::HashMap;
use std::sync::Arc;

use barwright_song::limits::{LimitError, routing_order};
use barwright_song::{Id, Role, Score, Send, Target, Track, Warning};

use crate::clock::Clock;
use crate::gain::{Gain, Law};

pub struct Node<'a> {
    pub track: &'a Track,
    pub routes: Vec<Route>,
}

pub struct Route {
    /// A later node. One past the last is the way out.
    pub to: usize,
    /// All that lies between the track's last device and there.
    pub gain: Gain,
    is_send: bool,
}

/// The tracks that can be heard, each before all that it feeds.
pub fn plan<'a>(
    score: &'a Score,
    clock: &Arc<Clock>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Node<'a>>, LimitError> {
    let tracks = order(score)?;
    let places: HashMap<Id, usize> = tracks.iter().enumerate().map(|(place, track)| (track.id, place)).collect();
    let mut nodes = Vec::new();
    for (place, &track) in tracks.iter().enumerate() {
        let later = |id: Option<Id>| places.get(&id?).copied().filter(|&to| to > place);
        let times = |gain: Gain, law, parameter| gain.times(law, parameter, score, track.id, clock);
        let muted = std::iter::once(track)
            .chain(folders(score, track))
            .fold(Gain::UNITY, |gain, owner| gain.times(Law::PassWhenOff, &owner.mute, score, owner.id, clock));
        let faded = times(times(muted.clone(), Law::Volume, &track.volume), Law::Pan, &track.pan);
        let output = later(track.output).or(later(score.master().map(|master| master.id)));
        let to = output.filter(|_| track.role != Role::Master).unwrap_or(tracks.len());
        let mut routes = vec![Route { to, gain: faded.clone(), is_send: false }];
        for send in &track.sends {
            let source = if send.before_fader { &muted } else { &faded };
            let gain = times(times(source.clone(), Law::PassWhenOn, &send.enabled), Law::Volume, &send.level);
            let gain = send.pan.iter().fold(gain, |gain, pan| times(gain, Law::Pan, pan));
            if let Some(to) = later(send.to) {
                routes.push(Route { to, gain, is_send: true });
            } else if !gain.is_always_silent() && send.to.is_some_and(|to| places.contains_key(&to)) {
                let message = "a send stays off, as its automation would route sound back into its own track";
                warnings.push(Warning::on_track(score, track.id, None, message));
            }
        }
        routes.retain(|route| !route.gain.is_always_silent());
        nodes.push(Node { track, routes });
    }
    apply_solo(score, &mut nodes);
    Ok(without_dead_ends(nodes))
}

/// As [`routing_order`], but allowing for sends that only automation switches on, and outputs that have gone.
fn order(score: &Score) -> Result<Vec<&Track>, LimitError> {
    let open = |track: &Track| {
        let mut track = Track { output: track.output.filter(|&to| score.track(to).is_some()), ..track.clone() };
        for Send { enabled, .. } in &mut track.sends {
            let points = score.curve(track.id, Target::Parameter(enabled.id)).0;
            enabled.value = points.iter().fold(enabled.value, |most, point| most.max(point.value));
        }
        track
    };
    let mut opened = score.clone();
    opened.tracks = score.tracks.iter().map(open).collect();
    match routing_order(&opened) {
        Ok(order) => Ok(order.into_iter().filter_map(|track| score.track(track.id)).collect()),
        Err(_) => routing_order(score),
    }
}

/// No sound passes through a folder, but its mute and solo count for all that it holds.
fn folders<'a>(score: &'a Score, track: &'a Track) -> impl Iterator<Item = &'a Track> {
    let ancestors = std::iter::successors(Some(track), |track| score.track(track.parent?));
    ancestors.skip(1).take(score.tracks.len()).filter(|ancestor| ancestor.role == Role::Folder)
}

/// Keeps the routes that lead to a soloed track, and those that lead on from it or from its members.
fn apply_solo(score: &Score, nodes: &mut [Node<'_>]) {
    let is_soloed = |node: &Node<'_>| node.track.solo || folders(score, node.track).any(|folder| folder.solo);
    let mut heard: Vec<bool> = nodes.iter().map(is_soloed).chain([false]).collect();
    if !heard.contains(&true) {
        return;
    }
    let mut leads_to_solo = heard.clone();
    for (place, node) in nodes.iter().enumerate().rev() {
        heard[place] |= node.routes.iter().any(|route| !route.is_send && heard[route.to]);
        leads_to_solo[place] |= node.routes.iter().any(|route| leads_to_solo[route.to]);
    }
    for (place, node) in nodes.iter_mut().enumerate() {
        if heard[place] {
            node.routes.iter().for_each(|route| heard[route.to] = true);
        } else {
            node.routes.retain(|route| leads_to_solo[route.to]);
        }
    }
}

/// Leaves out the tracks with no route to the way out, and numbers the routes afresh.
fn without_dead_ends(mut nodes: Vec<Node<'_>>) -> Vec<Node<'_>> {
    let mut alive = vec![true; nodes.len() + 1];
    for (place, node) in nodes.iter_mut().enumerate().rev() {
        node.routes.retain(|route| alive[route.to]);
        alive[place] = !node.routes.is_empty();
    }
    let kept: Vec<usize> = (0..alive.len()).filter(|&place| alive[place]).collect();
    nodes.retain(|node| !node.routes.is_empty());
    for route in nodes.iter_mut().flat_map(|node| &mut node.routes) {
        route.to = kept.partition_point(|&place| place < route.to);
    }
    nodes
}
