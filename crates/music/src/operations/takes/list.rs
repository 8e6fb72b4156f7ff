use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::Result;
use crate::takes;

/// List the takes, and compare them
///
/// Any edit makes a take when it is given a name in `take`, and leaves the song as it is. Further edits with that name
/// refine it, and `read` shows it. Two notes count as the same if they have one pitch and start together.
#[derive(Deserialize, JsonSchema)]
pub struct Takes {
    /// Only these, such as A,B
    take: Option<String>,
}

impl Operation for Takes {
    const NAME: &'static str = "takes";
    const EXAMPLE: &'static str = "";
    const IS_QUERY: bool = true;

    fn run(self, draft: &mut Draft) -> Result<()> {
        let chosen = takes::find_all(draft.song(), self.take.as_deref().unwrap_or("all"))?;
        let text = match chosen.is_empty() {
            true => "There are no takes; make one by giving an edit --take A".to_owned(),
            false => takes::comparison(draft.song(), &chosen, draft.middle_c()),
        };
        draft.say(text);
        Ok(())
    }
}
