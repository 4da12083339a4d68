//! Calls and results. Providers leave ids out or repeat them, and then position pairs the two.

use crate::container::json::List;
use crate::formats::openai_chat;
use crate::formats::reasonix::{Call, Message};
use crate::formats::support::{Sink, edits, paths, tools};
use crate::model::{
    Detail, EditOp, FileEdit, Part, ToolCall, ToolCategory, ToolResult, ToolStatus,
};

/// The calls of the last response that have no result: the vendor's id, the name, and our id.
#[derive(Clone, Default)]
pub(super) struct Calls(Vec<(String, String, String)>);

fn category(name: &str) -> ToolCategory {
    match name {
        "explore" | "fleet" | "parallel_tasks" | "read_only_task" | "research" | "review"
        | "security_review" => ToolCategory::Agent,
        "delete_range" | "delete_symbol" | "move_file" => ToolCategory::Edit,
        "run_background" => ToolCategory::Shell,
        "search_content" | "directory_tree" => ToolCategory::Search,
        _ => tools::category(name),
    }
}

/// Gives a call its category, and has its edits follow its result.
pub(super) fn classify(call: &mut ToolCall, stored: Option<Call<'_>>, out: &mut Sink<'_>) {
    call.category = category(stored.and_then(Call::resolved_name).as_deref().unwrap_or(&call.name));
    let capability = (call.name == "use_capability").then(|| call.argument(&["capability_id"]));
    match capability.flatten().as_ref().and_then(|id| id.split_once(':')) {
        Some(("task", _)) => call.category = ToolCategory::Agent,
        Some(("mcp-tool", tool)) => {
            (call.category, call.mcp_server) =
                (ToolCategory::Mcp, tool.split('/').next().map(str::to_owned));
        }
        _ => {}
    }
    if call.category != ToolCategory::Edit || !out.wants(Detail::Full) {
        return;
    }
    let cwd = out.header.cwd.as_deref();
    let mut edits = edits::of_call(call, cwd);
    if call.name == "move_file" {
        let [old_path, path] = [["source_path", "source"], ["destination_path", "destination"]]
            .map(|keys| call.argument(&keys).map(|path| paths::resolve(cwd, &path)));
        edits = Vec::from_iter(path.map(|path| FileEdit {
            path,
            old_path,
            op: EditOp::Rename,
            ..FileEdit::default()
        }));
    }
    if let Some(edit) = edits.first_mut() {
        edit.diff = stored.and_then(Call::diff).map(|diff| diff.get().into()).or(edit.diff.take());
        if matches!(&*call.name, "delete_range" | "delete_symbol") {
            edit.op = EditOp::Update;
        } else if edit.old.is_none()
            && edit.diff.as_ref().is_some_and(|it| it.contains("\n@@ -0,0 "))
        {
            edit.op = EditOp::Create;
        }
    }
    out.expect_edits(&call.id, edits);
}

impl Calls {
    pub(super) fn open(
        &mut self,
        calls: List<'_, Call<'_>>,
        parts: &mut Vec<Part>,
        out: &mut Sink<'_>,
    ) {
        self.0.clear();
        for (position, stored) in (1..).zip(calls.iter()) {
            let chat = stored.chat();
            let name = chat.function().unwrap_or(chat.flat()).name().unwrap_or_default();
            let native = String::from(chat.id().unwrap_or_default());
            let id = match &*native {
                "" => format!("call.{position}"),
                id if self.0.iter().any(|(other, ..)| other == id) => format!("{id}.{position}"),
                id => id.to_owned(),
            };
            let may_spawn = name == "use_capability" || category(&name) == ToolCategory::Agent;
            let detail = if may_spawn { Detail::Text } else { out.cx.detail };
            if let Some(mut call) = openai_chat::map::call(chat, detail) {
                call.native_id = Some(native.clone()).filter(|it| !it.is_empty() && *it != id);
                call.id.clone_from(&id);
                classify(&mut call, Some(stored), out);
                parts.push(Part::ToolCall(call));
            }
            self.0.push((native, name.into(), id));
        }
    }

    /// Our id of the call that a result answers.
    pub(super) fn answer(&mut self, id: &str, name: Option<&str>) -> Option<String> {
        let fits = |call: &(String, String, _)| {
            (id.is_empty() || call.0 == id) && name.is_none_or(|it| it == call.1)
        };
        Some(self.0.remove(self.0.iter().position(fits)?).2)
    }
}

pub(super) fn result(stored: Message<'_>, call_id: String, text: String) -> Part {
    let run = stored.tool_execution();
    let mut result = ToolResult::new(call_id, text, None);
    let starts = |marks: &[&str]| marks.iter().any(|mark| result.text.starts_with(mark));
    result.status = match stored.tool_run_state().as_deref() {
        Some("completed") if !starts(&["error: "]) => Some(ToolStatus::Ok),
        _ if starts(&["blocked: "]) => Some(ToolStatus::Denied),
        Some("cancelled" | "not_started") => Some(ToolStatus::Cancelled),
        Some("failed") => Some(ToolStatus::Error),
        _ if stored.tool_failure().is_some() || starts(&["error: ", "{\"error\":"]) => {
            Some(ToolStatus::Error)
        }
        _ => None,
    };
    result.duration_ms = run.and_then(|run| run.duration_ms());
    // 0.x echoes the command, and then its exit code.
    let echoed = || {
        let line =
            result.text.strip_prefix("$ ")?.lines().find_map(|it| it.strip_prefix("[exit "))?;
        line.strip_suffix(']')?.parse().ok()
    };
    result.exited(run.and_then(|run| run.exit_code()).or_else(echoed));
    Part::ToolResult(result)
}
