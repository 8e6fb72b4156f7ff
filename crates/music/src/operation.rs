//! One definition of an operation, from which its subcommand, `/command` and tool all come.

use barwright_song::{Patch, Song, limits};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::arguments::{self, Argument};
use crate::draft::{Context, Draft};
use crate::refusal::{Result, refusal};
use crate::{guard, report};

/// A struct of arguments. Its doc comments are the help that people and models read.
pub(crate) trait Operation: DeserializeOwned + JsonSchema {
    const NAME: &'static str;
    /// Arguments that work, as on a command line.
    const EXAMPLE: &'static str;
    /// It only answers, through [`Draft::say`].
    const IS_QUERY: bool = false;

    fn run(self, draft: &mut Draft) -> Result<()>;
}

/// Arguments that every edit takes.
#[derive(Deserialize, JsonSchema)]
struct Options {
    /// Say what would change, and change nothing
    #[serde(default)]
    dry_run: bool,
    /// In a looped or aliased clip, change its other passes too
    #[serde(default)]
    every_pass: bool,
}

pub struct Definition {
    pub name: &'static str,
    /// Such as "notes" or "harmony".
    pub family: &'static str,
    /// The first paragraph of its doc comment.
    pub summary: String,
    /// The rest, for those who ask.
    pub details: String,
    pub example: &'static str,
    pub is_query: bool,
    pub arguments: Vec<Argument>,
    pub(crate) run: fn(Value, &mut Draft) -> Result<()>,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub patch: Patch,
    /// A query's answer, or what the patch really changes.
    pub text: String,
}

impl Outcome {
    /// One that changes nothing.
    pub fn saying(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Definition {
    pub(crate) fn of<O: Operation>() -> Self {
        let mut definition = Self::of_action::<O>(O::NAME, O::EXAMPLE);
        if !O::IS_QUERY {
            definition.arguments.extend(Argument::all_in(&schemars::schema_for!(Options).to_value()));
        }
        Self {
            is_query: O::IS_QUERY,
            run: |given, draft| {
                serde_json::from_value::<O>(given).map_err(|e| refusal!("{}: {e}", O::NAME))?.run(draft)
            },
            ..definition
        }
    }

    /// Describes an operation that needs files, and so is run by whoever has them.
    pub fn of_action<O: JsonSchema>(name: &'static str, example: &'static str) -> Self {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        let schema = settings.into_generator().into_root_schema_for::<O>().to_value();
        let described = schema["description"].as_str().unwrap_or_default();
        let (summary, details) = described.split_once("\n\n").unwrap_or((described, ""));
        Self {
            name,
            family: "files",
            summary: summary.replace('\n', " "),
            details: details.replace('\n', " "),
            example,
            is_query: false,
            arguments: Argument::all_in(&schema),
            run: |_, _| Err(refusal!("this needs a song file; import the song first")),
        }
    }

    /// The JSON Schema of its arguments.
    pub fn schema(&self) -> Value {
        let properties: Map<String, Value> = self.arguments.iter().map(|a| (a.name.clone(), a.schema())).collect();
        let required: Vec<&str> = self.arguments.iter().filter(|a| a.required).map(|a| a.name.as_str()).collect();
        json!({"type": "object", "properties": properties, "required": required})
    }

    /// `arguments` in the types that it takes, or what is wrong with them.
    pub fn checked(&self, arguments: &Value) -> Result<Value> {
        arguments::checked(self.name, &self.arguments, arguments)
    }

    pub fn run(&self, song: &Song, arguments: &Value, context: &Context) -> Result<Outcome> {
        let arguments = self.checked(arguments)?;
        let options = Options::deserialize(&arguments).map_err(|why| refusal!("{}: {why}", self.name))?;
        let mut draft = Draft::new(song, context);
        draft.every_pass = options.every_pass;
        (self.run)(arguments, &mut draft)?;
        let (edited, reads, mut said) = draft.finish();
        if let Some(own) = &context.agent {
            guard::check(&song.score, &edited.score, &context.scope, own)?;
        }
        let mut patch = Patch { reads, ..Patch::between(song, &edited) };
        if patch.score.iter().any(barwright_song::Change::is_structural) {
            limits::check(&edited.score).map_err(|error| refusal!("{error}"))?;
        }
        let changes = (!self.is_query).then(|| report::describe(&song.score, &edited.score, context.middle_c));
        if options.dry_run {
            patch = Patch::default();
            said.push("This was a dry run: the song is as it was".to_owned());
        }
        Ok(Outcome { patch, text: changes.into_iter().chain(said).collect::<Vec<_>>().join("\n") })
    }
}
