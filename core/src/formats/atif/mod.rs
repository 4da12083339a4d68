//! The Agent Trajectory Interchange Format, which Copilot Chat exports and Devin keeps.
//!
//! ```
//! use agentscroll::formats::{Owned, atif::Trajectory};
//!
//! let text = r#"{"schema_version": "ATIF-v1.5", "steps": [{"step_id": 1, "source": "user"}]}"#;
//! let trajectory = Owned::<Trajectory>::parse(text)?;
//! let first = trajectory.get().steps().unwrap().iter().next().unwrap();
//! assert_eq!(first.source().unwrap(), "user");
//! # Ok::<(), agentscroll::Error>(())
//! ```

mod layout;
pub(crate) mod map;
mod schema;
mod subagents;

pub use schema::*;

use super::support::{Context, Family, Listed, Place, Store, id_or_fallback};
use crate::container::json::{Checker, Json, Str};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct Atif;

const FORMAT: &str = "atif";

/// The long array of a trajectory.
pub(crate) const STEPS: &str = "steps";

pub(crate) fn is_trajectory(json: Json<'_>) -> bool {
    json.peek::<Str>("schema_version").is_some_and(|version| version.starts_with("ATIF-"))
}

impl Family for Atif {
    fn name(&self) -> &'static str {
        FORMAT
    }

    fn formats(&self) -> &'static [&'static str] {
        &[FORMAT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let first = json.get(STEPS).and_then(|steps| steps.children().next());
        let is_step = |it: Json<'_>| it.has_all(&["step_id", "source", "message"]);
        is_trajectory(json) || json.has("agent") && first.is_some_and(is_step)
    }

    fn writer(&self, json: Json<'_>) -> Option<&'static str> {
        let name = json.get("agent").and_then(|agent| agent.peek::<Str>("name"));
        let is_devin = name.is_some_and(|name| name.to_ascii_lowercase().starts_with("devin"));
        Some(if is_devin { "devin" } else { "copilot-chat" })
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(&files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let listed = Listed::open(&store.cx.open(first)?, &[STEPS])?;
        let id = Trajectory::from(listed.head()).session_id().filter(|id| !id.is_empty());
        let id = id_or_fallback(id, &listed.input)?;
        store.session(FORMAT, &id, |out| {
            map::trajectory(&listed, out)?;
            subagents::read(&listed, others, out)
        })
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        Listed::open(&cx.open(place)?, &[STEPS])?.validate::<Trajectory, Step>(STEPS, checker)
    }

    schemas! {
        "trajectory" => Trajectory,
    }
}
