//! From musical time to bars, and back.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Entry, Id, Span, Ticks};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Meter {
    pub numerator: u16,
    pub denominator: u16,
}

impl Meter {
    pub const COMMON: Self = Self { numerator: 4, denominator: 4 };

    pub fn new(numerator: impl TryInto<u16>, denominator: impl TryInto<u16>) -> Option<Self> {
        let meter = Self { numerator: numerator.try_into().ok()?, denominator: denominator.try_into().ok()? };
        (meter.numerator > 0 && meter.denominator > 0).then_some(meter)
    }

    /// The note that the denominator names: an eighth in 7/8.
    pub fn pulse(self) -> Ticks {
        Ticks::WHOLE / i64::from(self.denominator.max(1))
    }

    pub fn bar_length(self) -> Ticks {
        self.pulse() * i64::from(self.numerator.max(1))
    }
}

impl fmt::Display for Meter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.numerator, self.denominator)
    }
}

/// It always starts a bar, and cuts short one that is under way. That is how a pickup is written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeterChange {
    pub id: Id,
    pub at: Ticks,
    pub meter: Meter,
}

impl Entry for MeterChange {
    fn id(&self) -> Id {
        self.id
    }

    fn span(&self) -> Span {
        Span::instant(self.at)
    }
}

/// Bars as people count them: from 1, and including the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bars {
    pub first: u32,
    pub last: u32,
}

impl fmt::Display for Bars {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last {
            write!(out, "bar {}", self.first)
        } else {
            write!(out, "bars {}-{}", self.first, self.last)
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct MeterMap {
    /// Never empty, and the first starts at zero.
    sections: Vec<Section>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Section {
    start: Ticks,
    first_bar: u32,
    meter: Meter,
}

impl Section {
    fn bar_at(&self, at: Ticks) -> u32 {
        let passed = (at - self.start).0.max(0) / self.meter.bar_length().0;
        self.first_bar.saturating_add(u32::try_from(passed).unwrap_or(u32::MAX))
    }
}

impl MeterMap {
    /// From changes in order. Until the first, the meter is 4/4.
    pub fn new<'a>(changes: impl IntoIterator<Item = &'a MeterChange>) -> Self {
        let mut sections = Vec::new();
        let mut last = Section { start: Ticks::ZERO, first_bar: 1, meter: Meter::COMMON };
        for change in changes {
            if change.at > last.start {
                sections.push(last);
                last.first_bar = last.bar_at(change.at - Ticks(1)).saturating_add(1);
                last.start = change.at;
            }
            last.meter = change.meter;
        }
        sections.push(last);
        Self { sections }
    }

    /// Anything before zero counts as bar 1.
    pub fn bar_at(&self, at: Ticks) -> u32 {
        self.section(|section| section.start <= at).bar_at(at)
    }

    pub fn meter_at(&self, at: Ticks) -> Meter {
        self.section(|section| section.start <= at).meter
    }

    pub fn bar_start(&self, bar: u32) -> Ticks {
        let section = self.section(|section| section.first_bar <= bar);
        let passed = i64::from(bar.saturating_sub(section.first_bar)).saturating_mul(section.meter.bar_length().0);
        section.start + Ticks(passed).min(Span::ALL.end - section.start)
    }

    pub fn bar(&self, bar: u32) -> Span {
        self.span(Bars { first: bar, last: bar })
    }

    pub fn span(&self, bars: Bars) -> Span {
        Span::new(self.bar_start(bars.first), self.bar_start(bars.last.saturating_add(1)))
    }

    /// The bars that `span` touches.
    pub fn bars(&self, span: Span) -> Bars {
        let first = self.bar_at(span.start);
        Bars { first, last: self.bar_at(span.end - Ticks(1)).max(first) }
    }

    /// `span`, widened to barlines.
    pub fn whole_bars(&self, span: Span) -> Span {
        self.span(self.bars(span)).hull(span)
    }

    fn section(&self, has_begun: impl Fn(&Section) -> bool) -> &Section {
        &self.sections[self.sections.partition_point(has_begun).saturating_sub(1)]
    }
}
