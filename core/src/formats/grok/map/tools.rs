//! A call, and the updates that end in its result.

use super::sent::Sent;
use crate::container::json::{Str, Text};
use crate::container::{HashedMap, hash};
use crate::formats::grok::{self, CommandOutput, Meta};
use crate::formats::support::tools;
use crate::model::{
    Detail, FileEdit, Part, RawJson, Timestamp, ToolCategory, ToolResult, ToolStatus,
};

#[derive(Clone, Default)]
pub(super) struct Calls {
    /// Those without a result: when each began, and its diffs, which come before the outcome.
    open: HashedMap<(Option<Timestamp>, Vec<FileEdit>)>,
    /// The ids and descriptions of those that a subagent may yet be linked to.
    pub spawning: Vec<(String, Option<String>)>,
}

fn key(call: grok::ToolCall<'_>) -> u64 {
    hash(&*call.tool_call_id().unwrap_or_default())
}

/// The client shows a `!` command as a call, although the model made none.
pub(super) fn is_by_person(call: grok::ToolCall<'_>) -> bool {
    call.tool_call_id().is_some_and(|id| id.starts_with("bash-mode-"))
}

/// What a command printed, if this update ends it.
pub(super) fn command_output(update: grok::ToolCall<'_>) -> Option<Text<'_>> {
    update.status().filter(|it| matches!(&**it, "completed" | "failed"))?;
    CommandOutput::from(update.raw_output()?).output_for_prompt()
}

impl Calls {
    pub(super) fn is_open(&self, call: grok::ToolCall<'_>) -> bool {
        self.open.contains_key(&key(call))
    }

    pub(super) fn call(
        &mut self,
        stored: grok::ToolCall<'_>,
        time: Option<Timestamp>,
        detail: Detail,
    ) -> Option<Part> {
        self.open.insert(key(stored), (time, Vec::new()));
        let tool = stored.meta().and_then(|meta| Meta::from(meta).tool());
        let name = tool.and_then(|it| it.name()).or_else(|| stored.title()).unwrap_or_default();
        let name = match name.split(':').next() {
            Some("Web search") => "web_search",
            Some("X search") => "x_search",
            _ => &name,
        };
        let argument = |key| stored.raw_input()?.peek::<Str<'_>>(key);
        let id = stored.tool_call_id().unwrap_or_default();
        if tools::category(name) == ToolCategory::Agent {
            self.spawning.push((id.to_string(), argument("description").map(String::from)));
        } else if !tools::is_kept(detail, ToolCategory::Other, Some(&id)) {
            return None;
        }
        let input = stored.raw_input().map_or_else(RawJson::null, |json| json.to_arguments());
        let mut call = tools::call(id, name, input);
        // A server's tool is `server__tool`, and is called directly or through `use_tool`.
        let qualified = argument("tool_name").filter(|_| name == "use_tool");
        let server = qualified.as_deref().unwrap_or(name).split_once("__");
        if let Some((server, _)) = server.filter(|_| call.category == ToolCategory::Other) {
            (call.category, call.mcp_server) = (ToolCategory::Mcp, Some(server.to_owned()));
        }
        Some(Part::ToolCall(call))
    }

    /// The parts of the result, if this update ends its call.
    pub(super) fn update(
        &mut self,
        update: grok::ToolCall<'_>,
        time: Option<Timestamp>,
        sent: Sent<'_>,
        detail: Detail,
    ) -> Option<Vec<Part>> {
        let (_, edits) = self.open.get_mut(&key(update))?;
        if let Some(new) =
            (detail == Detail::Full).then(|| update.edits()).filter(|it| !it.is_empty())
        {
            *edits = new;
        }
        let failed =
            update.status().filter(|it| matches!(&**it, "completed" | "failed"))? == "failed";
        let (started, edits) = self.open.remove(&key(update))?;
        if detail < Detail::Full {
            return Some(Vec::new());
        }
        let id = update.tool_call_id().unwrap_or_default();
        let (raw, command) = (update.raw_output(), update.raw_output().map(CommandOutput::from));
        let shown: Vec<_> = update.blocks().filter_map(|it| it.text()).map(Text::get).collect();
        let text = (!shown.is_empty()).then(|| shown.join("\n")).or_else(|| sent.result(&id));
        let text = text.or_else(|| Some(command?.output_for_prompt()?.get().into()));
        let text =
            text.or_else(|| Some(raw.filter(|_| edits.is_empty())?.to_raw_json().to_string()));
        let timed_out = command.and_then(CommandOutput::timed_out) == Some(true);
        let mut result = ToolResult::new(&*id, text.unwrap_or_default(), Some(failed || timed_out));
        result.status = failure(&result.text).filter(|_| failed).or(result.status);
        result.exited(command.and_then(CommandOutput::exit_code));
        result.duration_ms = time.zip(started).and_then(|(end, start)| end.since(start));
        let edit = |edit| Part::FileEdit(FileEdit { call_id: Some(id.to_string()), ..edit });
        let edits = edits.into_iter().filter(|_| !failed).map(edit);
        let media = update.blocks().filter(|it| it.text().is_none());
        let media = media.map(|block| Part::Attachment(block.to_attachment()));
        Some([Part::ToolResult(result)].into_iter().chain(edits).chain(media).collect())
    }
}

/// What the client's own words say of a call that did not succeed.
pub(super) fn failure(text: &str) -> Option<ToolStatus> {
    let verdict = text.strip_prefix("Tool `").and_then(|rest| rest.split_once("` "));
    let says = |start| verdict.map_or(text, |it| it.1).starts_with(start);
    match () {
        () if says("User rejected") || says("was not executed") => Some(ToolStatus::Denied),
        () if says("User cancelled") || says("Tool execution cancelled") => {
            Some(ToolStatus::Cancelled)
        }
        () => (verdict.is_some() && says("failed")).then_some(ToolStatus::Error),
    }
}
