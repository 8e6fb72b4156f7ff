//! One definition of an operation, from which its subcommand, `/command` and tool all come.

use barwright_song::{Patch, Song, limits};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::arguments::{self, Argument};
use crate::draft::{Context, Draft};
use crate::refusal::{Result, refusal};
use crate::report;

/// A struct of arguments. Its doc comments are the help that people and models read.
pub(crate) trait Operation: DeserializeOwned + JsonSchema {
    const NAME: &'static str;
    /// Arguments that work, as on a command line.
    const EXAMPLE: &'static str;
    /// It only answers, through [`Draft::say`].
    const IS_QUERY: bool = false;

    fn run(self, draft: &mut Draft) -> Result<()>;
}

pub struct Definition {
    pub name: &'static str,
    pub summary: String,
    pub example: &'static str,
    pub is_query: bool,
    pub arguments: Vec<Argument>,
    run: fn(Value, &mut Draft) -> Result<()>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub patch: Patch,
    /// A query's answer, or what the patch really changes.
    pub text: String,
}

impl Definition {
    pub(crate) fn of<O: Operation>() -> Self {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        let schema = settings.into_generator().into_root_schema_for::<O>().to_value();
        Self {
            name: O::NAME,
            summary: schema["description"].as_str().unwrap_or_default().replace('\n', " "),
            example: O::EXAMPLE,
            is_query: O::IS_QUERY,
            arguments: Argument::all_in(&schema),
            run: |given, draft| {
                serde_json::from_value::<O>(given).map_err(|e| refusal!("{}: {e}", O::NAME))?.run(draft)
            },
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
        let mut draft = Draft::new(song, context);
        (self.run)(self.checked(arguments)?, &mut draft)?;
        let (edited, reads, said) = draft.finish();
        let patch = Patch { reads, ..Patch::between(song, &edited) };
        if patch.score.iter().any(barwright_song::Change::is_structural) {
            limits::check(&edited.score).map_err(|error| refusal!("{error}"))?;
        }
        let changes = (!self.is_query).then(|| report::describe(&song.score, &edited.score, context.middle_c));
        Ok(Outcome { patch, text: changes.into_iter().chain(said).collect::<Vec<_>>().join("\n") })
    }
}
