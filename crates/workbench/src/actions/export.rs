use barwright_music::Outcome;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Services, with_warnings};
use crate::ExportOptions;
use crate::error::Result;
use crate::files::{Format, unused};

/// Save as a new .mid or .dawproject file
///
/// A name alone goes in the song's exports folder, where it never replaces a file. A .mid holds the selection, unless
/// tracks or bars are given.
#[derive(Deserialize, JsonSchema)]
pub struct Export {
    /// Such as bass.mid
    file: String,
    /// For a .mid: track name, or several with commas
    track: Option<String>,
    /// For a .mid: one bar, or first-last
    bars: Option<String>,
    /// For a .mid: keep the bars at their place, to be dropped on bar 1
    #[serde(default)]
    from_start: bool,
    /// For a .dawproject: write loops and aliases out
    #[serde(default)]
    unroll: bool,
}

impl Action for Export {
    const NAME: &'static str = "export";
    const EXAMPLE: &'static str = "--file bass.mid --track Bass --bars 9-16";

    fn run(self, services: Services) -> Result<Outcome> {
        let (mut path, exchange) = (services.path(&self.file)?, services.session.exchange());
        if path.starts_with(exchange.exports()) {
            exchange.create()?;
            path = unused(path);
        }
        let scope = if Format::by_extension(&path) == Some(Format::Midi) {
            services.context.scope.clone()
        } else {
            Default::default()
        };
        let options = ExportOptions {
            track: self.track,
            bars: self.bars,
            scope,
            from_start: self.from_start,
            unroll: self.unroll,
        };
        let warnings = services.session.loaded().export(&path, &options)?;
        Ok(Outcome::saying(with_warnings(format!("Wrote {}", path.display()), &warnings)))
    }
}
