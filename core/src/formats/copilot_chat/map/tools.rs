//! A call's input and result, from its round where there is one, and else from its part.

use crate::container::base64_size;
use crate::container::json::{Document, Json, List, Text};
use crate::formats::copilot_chat::{
    Approval, InputOutput, OutputItem, PromptNode, Resource, ResultDetails, ResultValue, RoundCall,
    ToolCallResult, ToolData, ToolInvocation, ToolOutput,
};
use crate::model::{Attachment, Part, RawJson, ToolResult, ToolStatus};
use std::borrow::Cow;

/// How the extension begins the result of a call that did not succeed. It stores no flag.
const VERDICTS: &[(&str, ToolStatus)] = &[
    ("ERROR while calling tool", ToolStatus::Error),
    ("ERROR: Your input to the tool was invalid", ToolStatus::Error),
    ("Applying patch failed", ToolStatus::Error),
    ("String replacement failed", ToolStatus::Error),
    ("The user cancelled the tool call", ToolStatus::Cancelled),
    ("The user chose to skip the tool call", ToolStatus::Denied),
];

/// A call's arguments, parsed.
pub(super) fn arguments(call: RoundCall<'_>) -> Option<Document> {
    let arguments = call.arguments()?;
    match arguments.as_str() {
        Some(text) => Document::parse(text.into_owned().into_bytes()).ok(),
        None => Some(arguments.to_document()),
    }
}

/// Where a terminal has no state, its last line may still tell.
fn stated_exit_code(output: &str) -> Option<i64> {
    output.trim_end().rsplit('\n').next()?.strip_prefix("Command exited with code ")?.parse().ok()
}

fn input_output(part: ToolInvocation<'_>) -> Option<InputOutput<'_>> {
    match part.result_details()? {
        ResultDetails::InputOutput(details) => Some(details),
        ResultDetails::Resources(_) => None,
    }
}

fn was_refused(part: ToolInvocation<'_>) -> bool {
    match part.is_confirmed() {
        Some(Approval::Plain(approved)) => !approved,
        Some(Approval::Reasoned(reason)) => matches!(reason.kind(), Some(0 | 5)),
        None => false,
    }
}

pub(super) fn has_outcome(part: ToolInvocation<'_>, data: Option<ToolData<'_>>) -> bool {
    let in_data = match data {
        Some(ToolData::Terminal(it)) => {
            it.output().is_some() || it.state().is_some_and(|state| state.exit_code().is_some())
        }
        Some(ToolData::Subagent(it)) => it.result().is_some(),
        Some(ToolData::Simple(it)) => it.output().is_some(),
        Some(ToolData::Resources(it)) => it.values().is_some(),
        _ => false,
    };
    in_data || part.result_details().is_some() || was_refused(part)
}

pub(super) fn mcp_server(part: ToolInvocation<'_>) -> Option<String> {
    let source = part.source().filter(|source| source.kind().is_some_and(|kind| kind == "mcp"))?;
    source.label().or(source.server_label()).map(Cow::into_owned)
}

pub(super) fn input(part: ToolInvocation<'_>) -> Option<RawJson> {
    let own = match part.data() {
        Some(ToolData::Input(input)) => input.raw_input().map(Json::to_raw_json),
        Some(ToolData::Terminal(it)) => {
            it.original_command().map(|text| RawJson::member("command", &text.json().to_raw_json()))
        }
        Some(ToolData::Subagent(it)) => {
            it.prompt().map(|text| RawJson::member("prompt", &text.json().to_raw_json()))
        }
        Some(ToolData::TodoList(it)) => {
            it.items().map(|items| RawJson::member("todoList", &items.json().to_raw_json()))
        }
        Some(ToolData::Simple(it)) => it.input().map(|text| text.json().to_arguments()),
        _ => None,
    };
    own.or_else(|| Some(input_output(part)?.input()?.json().to_arguments()))
}

/// A result, and the images and files that came with it.
#[derive(Default)]
pub(super) struct Outcome {
    pub result: ToolResult,
    pub attachments: Vec<Part>,
    /// The round's record was found.
    told: bool,
}

impl Outcome {
    fn line(&mut self, text: &str) {
        let all = &mut self.result.text;
        all.extend([if all.is_empty() || all.ends_with('\n') { "" } else { "\n" }, text]);
    }

    fn paths<'a>(&mut self, found: Option<List<'a, Resource<'a>>>) {
        List::each(found).filter_map(Resource::to_path).for_each(|path| self.line(&path));
    }

    fn data(
        &mut self,
        data: Option<Json<'_>>,
        media_type: Option<Cow<'_, str>>,
        uri: Option<String>,
    ) {
        let encoded = data
            .and_then(Json::raw_str)
            .filter(|text| !text.is_empty() && !text.starts_with(b"http"));
        self.attachments.push(Part::Attachment(Attachment {
            media_type: media_type.map(Cow::into_owned),
            size: encoded.map(base64_size),
            reference: encoded.and(data).and_then(Json::reference),
            uri,
            ..Attachment::default()
        }));
    }

    fn node(&mut self, node: PromptNode<'_>) {
        const IMAGE: i64 = 3;
        const DOCUMENT: i64 = 4;
        node.write_text(&mut self.result.text);
        let prop = |key| node.props()?.get(key);
        match node.json().peek("ctor") {
            Some(IMAGE) => self.data(prop("src"), None, None),
            Some(DOCUMENT) => {
                self.data(prop("data"), prop("mediaType").and_then(Json::as_str), None)
            }
            _ => {}
        }
    }

    /// Takes in what the model was told.
    pub(super) fn told(&mut self, stored: ToolCallResult<'_>) {
        self.told = true;
        for content in List::each(stored.content()) {
            match content.value() {
                Some(ResultValue::Text(text)) => {
                    self.line(&text.iter().map(Text::get).collect::<String>())
                }
                Some(ResultValue::Tree(tree)) => {
                    let nodes = tree.node().into_iter().flat_map(PromptNode::descendants);
                    nodes.for_each(|node| self.node(node));
                }
                None => self.data(content.data(), content.mime_type(), None),
            }
        }
        let verdict = VERDICTS.iter().find(|(words, _)| self.result.text.starts_with(words));
        self.result.status = verdict.map(|(_, status)| *status);
    }

    /// Takes in what the person was shown. Call it after `told`.
    pub(super) fn shown(&mut self, part: ToolInvocation<'_>) {
        let (details, data) = (input_output(part), part.data());
        if !self.told {
            self.shown_output(part);
        }
        let failed = details.and_then(InputOutput::is_error) == Some(true);
        if was_refused(part) {
            self.result.status = Some(ToolStatus::Denied);
        } else if failed {
            self.result.status = self.result.status.or(Some(ToolStatus::Error));
        }
        if let Some(ToolData::Terminal(terminal)) = data {
            let state = terminal.state();
            self.result.duration_ms = state.and_then(|state| state.duration()).map(|ms| ms as u64);
            let stated = || stated_exit_code(&self.result.text);
            self.result.exited(state.and_then(|state| state.exit_code()).or_else(stated));
        } else if self.told || has_outcome(part, data) {
            self.result.status = self.result.status.or(Some(ToolStatus::Ok));
        }
    }

    fn shown_output(&mut self, part: ToolInvocation<'_>) {
        let mut item = |item: OutputItem<'_>| match item.value() {
            Some(text) if item.is_text() == Some(true) => self.line(&text.get()),
            data => self.data(
                data.or(item.base64_data()).map(Text::json),
                item.mime_type(),
                item.uri().and_then(Resource::to_path),
            ),
        };
        match (part.result_details(), input_output(part).and_then(InputOutput::output)) {
            (_, Some(ToolOutput::Items(items))) => items.iter().for_each(item),
            (_, Some(ToolOutput::Data(data))) => item(data),
            (_, Some(ToolOutput::Plain(text))) => self.line(&text.get()),
            (Some(ResultDetails::Resources(found)), _) => self.paths(Some(found)),
            _ => {}
        }
        let own = match part.data().filter(|_| self.result.text.is_empty()) {
            Some(ToolData::Terminal(terminal)) => {
                terminal.output().and_then(|output| output.text())
            }
            Some(ToolData::Subagent(subagent)) => subagent.result(),
            Some(ToolData::Simple(simple)) => simple.output(),
            Some(ToolData::Resources(found)) => return self.paths(found.values()),
            _ => None,
        };
        own.into_iter().for_each(|text| self.line(&text.get()));
    }
}
