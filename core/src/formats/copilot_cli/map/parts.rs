//! The parts of prompts, calls and results.

use crate::container::json::{List, Str, Text};
use crate::container::{HashedMap, hash};
use crate::formats::copilot_cli::{
    self, Permission, ToolComplete, ToolRequest, UserMessage, WRAPPERS,
};
use crate::formats::support::{Sink, edits, media, tags, tools};
use crate::model::{
    Attachment, Detail, EditOp, FileEdit, Part, RawJson, Timestamp, ToolCategory, ToolResult,
    ToolStatus,
};

/// What later events need to know of earlier ones.
#[derive(Clone, Default)]
pub(super) struct Parts {
    /// The calls that have no result yet.
    open: HashedMap<Call>,
    assets: HashedMap<Attachment>,
}

#[derive(Clone, Default)]
struct Call {
    /// Whether a response has named it.
    announced: bool,
    is_shell: bool,
    /// The person ran it with `!`, so it is no call of the model.
    by_person: bool,
    started: Option<Timestamp>,
    refusal: Option<ToolStatus>,
    edits: Vec<FileEdit>,
}

impl Parts {
    pub(super) fn prompt(&self, data: UserMessage<'_>, is_main: bool, out: &Sink<'_>) -> Vec<Part> {
        let content = data.content().map(Text::get).unwrap_or_default();
        let source = data.source().filter(|it| is_main && !matches!(&**it, "" | "user"));
        let autopilot = (data.is_autopilot_continuation() == Some(true)).then_some("autopilot");
        let label = source.as_deref().or(autopilot);
        let sent = data.transformed_content().filter(|_| out.wants(Detail::Full)).map(Text::get);
        let sent = sent.unwrap_or_default();
        // A short prompt can also occur inside what was added, so a line of its own is sought first.
        let around =
            sent.split_once(&format!("\n\n{content}")).or_else(|| sent.split_once(&*content));
        let (before, after) = around.unwrap_or((&sent, ""));
        let mut parts = Vec::from_iter(Part::context(before.trim(), None));
        match label {
            Some(_) => parts.extend(Part::context(content, label)),
            None => tags::peel(&content, WRAPPERS, &mut parts),
        }
        parts.extend(Part::context(after.trim(), label));
        for stored in List::each(data.attachments().filter(|_| out.wants(Detail::Full))) {
            parts.push(Part::Attachment(self.attachment(stored)));
            parts.extend(stored.text().and_then(|it| Part::context(it.get(), Some("selection"))));
        }
        parts
    }

    pub(super) fn keep_asset(&mut self, asset: copilot_cli::Attachment<'_>) {
        self.assets.insert(hash(&*asset.asset_id().unwrap_or_default()), self.attachment(asset));
    }

    fn attachment(&self, stored: copilot_cli::Attachment<'_>) -> Attachment {
        let inline = stored.data().map(|data| media::from_base64(data, stored.mime_type()));
        let bytes = inline.or_else(|| self.assets.get(&hash(&*stored.asset_id()?)).cloned());
        let bytes = bytes.unwrap_or_default();
        Attachment {
            name: stored.display_name().or(stored.title()).map(String::from),
            uri: stored.url().or(stored.path()).or(stored.file_path()).map(String::from),
            media_type: stored.mime_type().map(String::from).or(bytes.media_type),
            size: bytes.size.or(stored.byte_length()),
            reference: bytes.reference,
        }
    }

    /// A call that a response names, unless its start has come first.
    pub(super) fn announce(&mut self, request: ToolRequest<'_>, out: &Sink<'_>) -> Option<Part> {
        let fresh = Call { announced: true, ..Call::default() };
        match self.open.get_mut(&key(request.tool_call_id())).filter(|call| !call.announced) {
            Some(call) => call.announced = true,
            None => return self.call(request, fresh, out),
        }
        None
    }

    /// Notes the start of a call. False if no response has named it.
    pub(super) fn start(&mut self, request: ToolRequest<'_>, time: Option<Timestamp>) -> bool {
        self.open.get_mut(&key(request.tool_call_id())).map(|call| call.started = time).is_some()
    }

    /// A command that the person ran.
    pub(super) fn command(&mut self, request: ToolRequest<'_>) -> Option<Part> {
        self.open.insert(key(request.tool_call_id()), Call { by_person: true, ..Call::default() });
        let arguments = request.arguments()?;
        let command = arguments.peek::<Str<'_>>("command");
        let text = command.unwrap_or_else(|| arguments.to_raw_json().to_string().into());
        Part::context(text, Some("shell_command"))
    }

    /// Whether this is the end of such a command.
    pub(super) fn ends_command(&self, data: ToolComplete<'_>) -> bool {
        let call = self.open.get(&key(data.tool_call_id()));
        call.map_or_else(|| data.is_user_requested() == Some(true), |call| call.by_person)
    }

    /// A call that only its start tells of.
    pub(super) fn unannounced(
        &mut self,
        request: ToolRequest<'_>,
        started: Option<Timestamp>,
        out: &Sink<'_>,
    ) -> Option<Part> {
        self.call(request, Call { started, ..Call::default() }, out)
    }

    fn call(&mut self, request: ToolRequest<'_>, state: Call, out: &Sink<'_>) -> Option<Part> {
        let id = request.tool_call_id().unwrap_or_default();
        let state = self.open.entry(hash(&*id)).insert_entry(state).into_mut();
        let name = request.name().or_else(|| request.tool_name()).unwrap_or_default();
        if !tools::is_kept(out.cx.detail, tools::category(&name), Some(&id)) {
            return None;
        }
        let input = request.arguments().map_or_else(RawJson::null, |json| json.to_arguments());
        let mut call = tools::call(id, &name, input);
        let command = request.arguments().filter(|_| name == "str_replace_editor");
        let command = command.and_then(|arguments| arguments.peek::<Str<'_>>("command"));
        call.mcp_server = request.mcp_server_name().map(String::from).or(call.mcp_server);
        call.category = match command.as_deref().unwrap_or(&name) {
            _ if call.mcp_server.is_some() => ToolCategory::Mcp,
            "view" => ToolCategory::Read,
            "insert" => ToolCategory::Edit,
            _ => call.category,
        };
        state.is_shell = call.category == ToolCategory::Shell;
        if call.category == ToolCategory::Edit && out.wants(Detail::Full) {
            state.edits = edits::of_call(&call, out.header.cwd.as_deref());
            if command.as_deref() == Some("create") {
                state.edits.iter_mut().for_each(|edit| edit.op = EditOp::Create);
            }
        }
        Some(Part::ToolCall(call))
    }

    pub(super) fn decided(&mut self, permission: Permission<'_>) {
        let kind = permission.result().and_then(|it| it.kind());
        if let Some(call) = self.open.get_mut(&key(permission.tool_call_id())) {
            call.refusal = kind.as_deref().and_then(refusal);
        }
    }

    pub(super) fn result(
        &mut self,
        data: ToolComplete<'_>,
        time: Option<Timestamp>,
        out: &Sink<'_>,
    ) -> Vec<Part> {
        let mut call = self.open.remove(&key(data.tool_call_id())).unwrap_or_default();
        if !out.wants(Detail::Full) {
            return Vec::new();
        }
        let (text, error) = (output(data), data.error());
        let id = data.tool_call_id().unwrap_or_default();
        let mut result = ToolResult::new(&*id, text, data.success().map(|success| !success));
        if data.success() != Some(true) {
            let told = error.and_then(|it| it.code()).as_deref().and_then(refusal);
            result.status = call.refusal.or(told).or(result.status);
        }
        if let Some(code) =
            exit_code(data).or_else(|| trailer(&result.text).filter(|_| call.is_shell))
        {
            result.exited(Some(code));
        }
        result.duration_ms = time.zip(call.started).and_then(|(end, start)| end.since(start));
        if result.status.is_some_and(|status| status != ToolStatus::Ok) {
            call.edits.clear();
        }
        complete_edits(data, &mut call.edits);
        let edit = |edit| Part::FileEdit(FileEdit { call_id: Some(id.to_string()), ..edit });
        let binaries = List::each(data.result().and_then(|it| it.binary_results_for_llm()));
        let binaries = binaries.map(|stored| Part::Attachment(self.attachment(stored)));
        let edits = call.edits.into_iter().map(edit);
        [Part::ToolResult(result)].into_iter().chain(edits).chain(binaries).collect()
    }
}

pub(super) fn output(data: ToolComplete<'_>) -> Str<'_> {
    let text = data.result().and_then(|it| it.content()).map(Text::get).filter(|it| !it.is_empty());
    text.or_else(|| data.error()?.message()).unwrap_or_default()
}

fn key(call_id: Option<Str<'_>>) -> u64 {
    hash(&*call_id.unwrap_or_default())
}

fn refusal(kind: &str) -> Option<ToolStatus> {
    match kind.split('-').next()? {
        "denied" | "rejected" => Some(ToolStatus::Denied),
        "cancelled" | "aborted" => Some(ToolStatus::Cancelled),
        _ => None,
    }
}

fn exit_code(data: ToolComplete<'_>) -> Option<i64> {
    let blocks = List::each(data.result().and_then(|it| it.contents()));
    let told = data.shell_execution().into_iter().chain(blocks).find_map(|it| it.exit_code());
    told.or_else(|| data.tool_telemetry()?.metrics()?.get("exit_code")?.as_i64())
}

/// From `<exited with exit code 1>` or `<shellId: 0 completed with exit code 1>`.
fn trailer(text: &str) -> Option<i64> {
    text.trim_end().strip_suffix('>')?.rsplit_once(" with exit code ")?.1.parse().ok()
}

/// Adds what the result says to the edits that the arguments describe.
fn complete_edits(data: ToolComplete<'_>, edits: &mut Vec<FileEdit>) {
    if edits.is_empty() {
        edits.extend(List::each(data.file_edits()).filter_map(|file| {
            let op = match file.kind().as_deref() {
                Some("create") => EditOp::Create,
                Some("delete") => EditOp::Delete,
                _ => EditOp::Update,
            };
            Some(FileEdit { path: file.path()?.into(), op, ..FileEdit::default() })
        }));
    }
    if let [edit] = &mut edits[..]
        && let Some(shown) = data.result().and_then(|it| it.detailed_content())
        && let Some((_, hunks)) = shown.get().split_once("\n@@")
    {
        edit.diff = Some(format!("@@{hunks}"));
    }
}
