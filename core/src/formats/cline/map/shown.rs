//! A reply and its results from the panel alone, where the model's own copy is gone.

use super::panel::{payload, subtype};
use super::reply;
use crate::formats::cline::{ShownTool, UiMessage};
use crate::formats::support::{paths, tools};
use crate::model::{
    EditOp, FileEdit, Message, MessageStatus, Part, RawJson, ToolCategory, ToolResult,
};

pub(super) struct Shown {
    pub reply: Message,
    pub results: Vec<Part>,
    /// The last part is a draft, which a later row may replace.
    is_draft: bool,
}

pub(super) fn reasoning(row: UiMessage<'_>) -> Option<Part> {
    [row.text(), row.reasoning()].into_iter().flatten().find_map(|it| Part::reasoning(it.get()))
}

impl Shown {
    pub(super) fn new(reply: Message) -> Self {
        Self { reply, results: Vec::new(), is_draft: false }
    }

    pub(super) fn add(&mut self, row: UiMessage<'_>, cwd: Option<&str>) {
        let text = row.text().map(|text| text.get()).unwrap_or_default();
        let is_partial = row.partial() == Some(true);
        match &*subtype(row) {
            "reasoning" => self.say(reasoning(row), is_partial),
            "text" => self.say(Part::text(text), is_partial),
            "completion_result" => {
                self.say(Part::text(text.trim_end_matches("HAS_CHANGES")), is_partial);
            }
            "plan_mode_respond" => {
                let payload = payload(row);
                let response =
                    payload.as_ref().and_then(|it| ShownTool::from(it.root()).response());
                self.say(Part::text(response.map_or(text, |it| it.get())), is_partial);
            }
            "api_req_failed" => {
                (self.reply.status, self.reply.error) =
                    (Some(MessageStatus::Error), Some(text.into()));
            }
            "command_output" | "mcp_server_response" | "subtask_result" => self.answer(&text),
            _ if is_partial => {}
            "command" => {
                let command = RawJson::string(text.trim_end_matches("REQ_APP"));
                self.call("execute_command", RawJson::member("command", &command));
            }
            kind => {
                let payload = payload(row);
                let tool = payload.as_ref().map(|it| ShownTool::from(it.root()));
                let input =
                    tool.map_or_else(|| RawJson::string(&text), |it| it.json().to_raw_json());
                let name = tool.and_then(ShownTool::tool);
                let name = match kind {
                    "followup" => "ask_followup_question",
                    "use_mcp_server" => "use_mcp_tool",
                    _ => name.as_deref().unwrap_or(kind),
                };
                // This one only asks whether a subtask may end.
                if name != "finishTask" {
                    let call_id = Some(self.call(name, input));
                    let edit = tool.and_then(|tool| edit(tool, cwd));
                    self.results.extend(edit.map(|it| Part::FileEdit(FileEdit { call_id, ..it })));
                }
            }
        }
    }

    fn say(&mut self, part: Option<Part>, is_draft: bool) {
        let Some(part) = part else { return };
        let is_alike = |last: &mut Part| last.as_text().is_some() == part.as_text().is_some();
        self.reply.parts.pop_if(|last| self.is_draft && is_alike(last));
        let before = self.reply.parts.len();
        reply::append(&mut self.reply.parts, part);
        self.is_draft = is_draft && self.reply.parts.len() > before;
    }

    fn call(&mut self, name: &str, input: RawJson) -> String {
        let id = format!("{}.{}", self.reply.id, self.reply.parts.len() + 1);
        let mut call = tools::call(&*id, name, input);
        match name {
            "editedExistingFile" | "newFileCreated" | "fileDeleted" | "appliedDiff" => {
                call.category = ToolCategory::Edit;
            }
            "listFilesTopLevel" | "listFilesRecursive" => call.category = ToolCategory::Search,
            _ => call.mcp_server = call.argument(&["serverName"]),
        }
        self.is_draft = false;
        self.reply.parts.push(Part::ToolCall(call));
        id
    }

    fn answer(&mut self, text: &str) {
        let call = self.reply.parts.iter().rev().find_map(|part| match part {
            Part::ToolCall(call) => Some(&call.id),
            _ => None,
        });
        match (self.results.last_mut(), call) {
            (Some(Part::ToolResult(result)), Some(id)) if result.call_id == *id => {
                // Cline stores lines without their ends, Roo pieces of a stream.
                if !result.text.is_empty() && !result.text.ends_with('\n') {
                    result.text.push('\n');
                }
                result.text.push_str(text);
            }
            (_, Some(id)) => self.results.push(Part::ToolResult(ToolResult::new(id, text, None))),
            (_, None) => self.results.extend(Part::context(text, Some("tool_result"))),
        }
    }
}

fn edit(tool: ShownTool<'_>, cwd: Option<&str>) -> Option<FileEdit> {
    let [content, diff] =
        [tool.content(), tool.diff()].map(|it| it.map(|it| it.get().into_owned()));
    let (op, new, diff) = match &*tool.tool()? {
        "newFileCreated" => (EditOp::Create, content, None),
        "fileDeleted" => (EditOp::Delete, None, None),
        "editedExistingFile" | "appliedDiff" => (EditOp::Update, None, diff.or(content)),
        _ => return None,
    };
    Some(FileEdit {
        path: paths::resolve(cwd, &tool.path()?),
        op,
        new,
        diff,
        ..FileEdit::default()
    })
}
