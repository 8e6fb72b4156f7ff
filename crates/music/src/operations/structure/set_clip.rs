use barwright_song::{Clip, Entry, Score, SecondsWindow, Span, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Switch, finish_clips};
use crate::clips::{self, ClipSelection, OVERHANG};
use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::{Result, refusal, refuse};
use crate::select::Selection;
use crate::{colors, words};

/// Trim, loop, mute, rename or delete clips
///
/// It works on the whole of each clip that plays in the bars. Trimming hides notes and does not delete them, so a clip
/// can be lengthened again. A clip that grows trims those in its way.
#[derive(Deserialize, JsonSchema)]
pub struct SetClip {
    #[serde(flatten)]
    selection: ClipSelection,
    /// Move its edges to these bars, such as 9-12
    trim: Option<String>,
    /// Loop it to the end of this bar
    loop_to: Option<i64>,
    /// Silence it
    mute: Option<Switch>,
    /// A new name
    rename: Option<String>,
    /// Such as blue or #f08a4b
    color: Option<String>,
    /// Delete it
    #[serde(default)]
    delete: bool,
}

impl Operation for SetClip {
    const NAME: &'static str = "clip";
    const EXAMPLE: &'static str = "--track Drums --bars 16 --loop-to 32";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let (chosen, old) = (self.selection.clips(draft)?, draft.score().clone());
        let bars = |text: Option<String>| match text {
            Some(_) => Selection { track: None, bars: text }.span_to_write(draft),
            None => Ok(None),
        };
        let (trim, loop_to) = (bars(self.trim.clone())?, bars(self.loop_to.map(|bar| bar.max(0).to_string()))?);
        if let Some(pair) = chosen.windows(2).find(|pair| pair[0].0 == pair[1].0 && trim.or(loop_to).is_some()) {
            refuse!("{} has several clips there; choose one by bars, or join-clips first", old.track_label(pair[0].0));
        }
        for (track, clip) in &chosen {
            clips::lift(draft, *track, clip);
            if self.delete {
                continue;
            }
            let mut new = trim.map_or(Ok(clip.clone()), |span| resized(&old, clip, span))?;
            new = loop_to.map_or(Ok(new.clone()), |last| looped(&old, &new, last.end))?;
            new.muted = Switch::or(self.mute, clip.muted);
            new.color = self.color.as_deref().map_or(Ok(clip.color), colors::parse)?;
            if let Some(name) = &self.rename {
                new.name = words::one_line(name, "clip")?.to_owned();
            }
            match clip.span().covers(new.span()) {
                true => draft.score_mut().edit_timeline(*track, |own| own.clips.insert(new)),
                false => clips::lay(draft, *track, new),
            }
        }
        finish_clips(draft, &old);
        Ok(())
    }
}

fn resized(score: &Score, clip: &Clip, span: Span) -> Result<Clip> {
    let (tempo, bars) = (score.tempo_map(), score.meter_map().bars(clip.span()));
    let kept = clips::trimmed(clip, span, &tempo)
        .ok_or_else(|| refusal!("that would leave nothing of the clip in {bars}; to move it, use move-clip"))?;
    let mut offset = kept.offset - (kept.start - span.start);
    if let Some(repeat) = clip.active_repeat().filter(|repeat| repeat.contains(kept.offset)) {
        offset = repeat.start + Ticks((offset - repeat.start).0.rem_euclid(repeat.length().0));
    }
    let seconds = clips::seconds_from(clip, span.start, &tempo);
    Ok(Clip { start: span.start, length: span.length(), offset, seconds, ..clip.clone() })
}

/// A loop goes on for longer, and any other clip repeats its bars.
fn looped(score: &Score, clip: &Clip, end: Ticks) -> Result<Clip> {
    let meter = score.meter_map();
    if end <= clip.start {
        refuse!("the clip starts in bar {}; loop it to a later bar", meter.bar_at(clip.start));
    }
    let longer = Clip { length: end - clip.start, ..clip.clone() };
    if clip.active_repeat().is_some() {
        return Ok(longer);
    }
    // A played part spills a little over its barlines, which would make each pass later than the last.
    let on_barline = |at: Ticks| {
        let bar = meter.bar(meter.bar_at(at));
        [bar.start, bar.end].into_iter().find(|&line| (line - at).abs() < OVERHANG).unwrap_or(at)
    };
    let pass = Some(Span::new(on_barline(clip.start), on_barline(clip.end()))).filter(|pass| !pass.is_empty());
    let pass = pass.unwrap_or(clip.span());
    let seconds = clip.seconds.map(|window| {
        let tempo = score.tempo_map();
        let inside = |at: Ticks| window.offset + tempo.seconds(at) - tempo.seconds(clip.start);
        SecondsWindow { repeat: Some((inside(pass.start), inside(pass.end))), ..window }
    });
    Ok(Clip { repeat: Some(pass.shifted(clip.offset - clip.start)), seconds, ..longer })
}
