//! `barwright plugins`: what is installed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use barwright_plugins::{Catalog, Plugin, child, search_folders};
use barwright_song::Warning;
use indicatif::ProgressBar;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Looks at every VST3 plugin again, including those that failed before
    Scan(Patience),
    /// Lists the VST3 plugins, after scanning any that are new
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        patience: Patience,
    },
    /// The child process of a scan
    #[command(hide = true)]
    Probe {
        bundle: PathBuf,
        #[command(flatten)]
        patience: Patience,
    },
}

#[derive(Clone, Copy, clap::Args)]
pub struct Patience {
    /// How long a plugin may take over one step before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    plugin_timeout: u32,
}

impl Patience {
    pub fn duration(self) -> Duration {
        Duration::from_secs(self.plugin_timeout.into())
    }

    /// Hands it on to a child.
    pub fn argument(self) -> String {
        format!("--plugin-timeout={}", self.plugin_timeout)
    }
}

/// The installed plugins. `scanning` is told the name of each bundle that has to be scanned.
pub fn catalog(patience: Patience, mut scanning: impl FnMut(String) + 'static) -> Result<Catalog> {
    let program = this_program()?;
    let prober = move |bundle: &Path| {
        scanning(crate::output::printable(bundle.file_name().unwrap_or_default().display()));
        let mut command = Command::new(&program);
        command.args(["plugins", "probe", &patience.argument(), "--"]).arg(bundle);
        command
    };
    Ok(Catalog::new(barwright_link::home().join("cache").join("plugins.json"), Box::new(prober)))
}

pub fn this_program() -> Result<PathBuf> {
    std::env::current_exe().context("cannot find this program's own file, to run plugins in")
}

#[derive(serde::Serialize)]
struct Installed {
    #[serde(flatten)]
    plugin: Plugin,
    path: String,
}

pub fn run(args: Args) -> Result<()> {
    let text = match args.action {
        Action::Scan(patience) => summary(&installed(patience, true)?),
        Action::List { json: true, patience } => serde_json::to_string_pretty(&installed(patience, false)?)?,
        Action::List { json: false, patience } => table(&installed(patience, false)?),
        Action::Probe { bundle, patience } => {
            let written = barwright_plugins::probe(&bundle, child::serve(patience.duration())?);
            child::leave(written.is_err().into())
        }
    };
    crate::output::result(text)
}

/// In order of name. The bundles that cannot be used become warnings.
fn installed(patience: Patience, afresh: bool) -> Result<Vec<Installed>> {
    let spinner = ProgressBar::new_spinner();
    let shown = spinner.clone();
    let bundles = catalog(patience, move |name| shown.set_message(format!("Scanning {name}")))?.all(afresh);
    spinner.finish_and_clear();
    let (mut plugins, mut warnings) = (Vec::new(), Vec::new());
    for (bundle, contents) in bundles {
        let path = bundle.display().to_string();
        match contents {
            Ok(found) => plugins.extend(found.into_iter().map(|plugin| Installed { plugin, path: path.clone() })),
            Err(why) => warnings.push(Warning::new(format!("{path} cannot be used: {why}"))),
        }
    }
    crate::warn(&warnings);
    plugins.sort_by_cached_key(|installed| installed.plugin.name.to_lowercase());
    Ok(plugins)
}

fn summary(plugins: &[Installed]) -> String {
    if plugins.is_empty() {
        let folders: Vec<_> = search_folders().iter().map(|folder| folder.display().to_string()).collect();
        return format!("No VST3 plugins in {}. Set VST3_PATH to add a folder.", folders.join(", "));
    }
    let instruments = plugins.iter().filter(|installed| installed.plugin.instrument).count();
    let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    format!("Found {} and {}", count(instruments, "instrument"), count(plugins.len() - instruments, "effect"))
}

fn table(plugins: &[Installed]) -> String {
    if plugins.is_empty() {
        return summary(plugins);
    }
    let width = |field: fn(&Plugin) -> &str| plugins.iter().map(|each| field(&each.plugin).chars().count()).max();
    let (names, vendors) = (width(|plugin| &plugin.name).unwrap_or(0), width(|plugin| &plugin.vendor).unwrap_or(0));
    let row = |Installed { plugin, path }: &Installed| {
        let kind = if plugin.instrument { "instrument" } else { "effect" };
        format!("{:names$}  {kind:10}  {:vendors$}  {path}", plugin.name, plugin.vendor)
    };
    plugins.iter().map(row).collect::<Vec<_>>().join("\n")
}
