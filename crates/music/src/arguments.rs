//! An operation's arguments, as its schema describes them and as callers really send them.

use serde_json::{Map, Value, json};

use crate::refusal::{Result, refusal, refuse};
use crate::words;

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: String,
    pub help: String,
    pub kind: ArgumentKind,
    pub required: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ArgumentKind {
    Text,
    Integer,
    Number,
    Flag,
    Choice(Vec<String>),
}

impl Argument {
    /// From the JSON Schema of a struct, with its subschemas inline.
    pub(crate) fn all_in(schema: &Value) -> Vec<Self> {
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        let properties = schema["properties"].as_object().into_iter().flatten();
        let argument = |(name, property): (&String, &Value)| Self {
            name: name.clone(),
            help: property["description"].as_str().unwrap_or_default().replace('\n', " "),
            kind: ArgumentKind::of(property),
            required: required.contains(&json!(name)),
        };
        properties.map(argument).collect()
    }

    /// The plainest schema that says it, since each word costs tokens and small models trip on unions.
    pub(crate) fn schema(&self) -> Value {
        let mut schema = match &self.kind {
            ArgumentKind::Text => json!({"type": "string"}),
            ArgumentKind::Integer => json!({"type": "integer"}),
            ArgumentKind::Number => json!({"type": "number"}),
            ArgumentKind::Flag => json!({"type": "boolean"}),
            ArgumentKind::Choice(choices) => json!({"type": "string", "enum": choices}),
        };
        schema["description"] = json!(self.help);
        schema
    }

    /// `value` in the type that the struct wants. Command lines give only text, and models quote numbers.
    fn coerce(&self, value: &Value) -> Result<Value> {
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => {
                let items = items.iter().map(|item| item.as_str().map_or_else(|| item.to_string(), str::to_owned));
                items.collect::<Vec<_>>().join(match self.name.as_str() {
                    "bars" => "-",
                    "track" => ",",
                    _ => "\n",
                })
            }
            other => other.to_string(),
        };
        let word = words::folded(&text);
        let number = word.parse::<f64>().ok().filter(|number| number.is_finite());
        let (value, wanted) = match &self.kind {
            ArgumentKind::Text => return Ok(json!(text)),
            ArgumentKind::Number => (number.map(Value::from), "a number, such as 92.5".to_owned()),
            ArgumentKind::Integer => {
                let whole = number.filter(|number| number.fract() == 0.0 && number.abs() < 1e9);
                (whole.map(|number| json!(number as i64)), "a whole number".to_owned())
            }
            ArgumentKind::Flag => (word.parse::<bool>().ok().map(Value::from), "true or false".to_owned()),
            ArgumentKind::Choice(choices) => {
                let word = word.replace([' ', '_'], "-");
                let word = match word.as_str() {
                    "true" if choices.iter().any(|choice| choice == "on") => "on".to_owned(),
                    "false" if choices.iter().any(|choice| choice == "off") => "off".to_owned(),
                    _ => word,
                };
                (choices.contains(&word).then(|| json!(word)), format!("one of {}", choices.join(", ")))
            }
        };
        value.ok_or_else(|| refusal!("{} must be {wanted}, not \"{}\"", self.name, text.escape_debug()))
    }
}

impl ArgumentKind {
    fn of(property: &Value) -> Self {
        let is = |name: &str| property["type"] == name || property["type"][0] == name;
        let choices = property["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let choices: Vec<String> = choices.map(str::to_owned).collect();
        match () {
            () if !choices.is_empty() => Self::Choice(choices),
            () if is("integer") => Self::Integer,
            () if is("number") => Self::Number,
            () if is("boolean") => Self::Flag,
            () => Self::Text,
        }
    }
}

/// Checks `given` against what an operation takes. Null and empty text count as left out.
pub(crate) fn checked(operation: &str, arguments: &[Argument], given: &Value) -> Result<Value> {
    let mut checked = Map::new();
    if !given.is_object() && !given.is_null() {
        refuse!("the arguments of {operation} must be a JSON object");
    }
    for (name, value) in given.as_object().into_iter().flatten() {
        let plain = name.to_lowercase().replace('-', "_");
        let Some(argument) = arguments.iter().find(|argument| argument.name == plain) else {
            let known: Vec<&str> = arguments.iter().map(|argument| argument.name.as_str()).collect();
            refuse!("{operation} has no argument \"{}\"; it takes {}", name.escape_debug(), known.join(", "));
        };
        if !value.is_null() && (argument.required || value != "") {
            checked.insert(plain, argument.coerce(value)?);
        }
    }
    match arguments.iter().find(|argument| argument.required && !checked.contains_key(&argument.name)) {
        Some(missing) => refuse!("{operation} needs {} ({})", missing.name, missing.help),
        None => Ok(checked.into()),
    }
}
