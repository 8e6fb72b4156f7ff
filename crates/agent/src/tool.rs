//! What the model can do.

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct ToolSpec {
    /// At most 64 of `A-Z a-z 0-9 _ -`.
    pub name: String,
    pub description: String,
    /// A JSON Schema of an object.
    pub parameters: Value,
}

pub trait Toolbox {
    /// Asked once a turn. Keep the order fixed, as servers cache prompts by their prefix.
    fn specs(&self) -> Vec<ToolSpec>;

    /// Whether `call` takes a name that `specs` does not list. Models call what they have read about.
    fn also_answers_to(&self, _name: &str) -> bool {
        false
    }

    /// Runs one of the tools in `specs`, with a JSON object. Either text goes back to the model, so an error
    /// should say how to fix the call.
    fn call(&mut self, name: &str, arguments: &Value) -> Result<String, String>;
}
