//! The content blocks, calls and results that both products share.

use super::{Block, Content};
use crate::container::json::{Json, List, Text};
use crate::formats::openai_chat;
use crate::formats::support::{Children, Sink, Thread, media, tags, tools};
use crate::model::{
    Attachment, Detail, Message, Part, RawJson, Role, Tokens, ToolCategory, ToolResult, ToolStatus,
    Usage, UsageScope,
};
use std::borrow::Cow;

/// How kimi-cli opens a summary.
const COMPACTED: &str = "<system>Previous context has been compacted.";

impl<'a> Content<'a> {
    fn blocks(self) -> impl Iterator<Item = Block<'a>> {
        List::each(if let Self::Blocks(blocks) = self { Some(blocks) } else { None })
    }

    fn pieces(self) -> impl Iterator<Item = Text<'a>> {
        let bare = if let Self::Text(text) = self { Some(text) } else { None };
        let prose = |block| if let Block::Text(prose) = block { prose.text() } else { None };
        bare.into_iter().chain(self.blocks().filter_map(prose))
    }

    pub(super) fn texts(self) -> impl Iterator<Item = Cow<'a, str>> {
        self.pieces().map(Text::get)
    }

    /// The blocks that are not prose.
    pub(super) fn extras(self, detail: Detail) -> impl Iterator<Item = Part> {
        let blocks = self.blocks().filter(|block| !matches!(block, Block::Text(_)));
        blocks.filter_map(move |block| part(block, detail))
    }

    /// The summary, if this is one of kimi-cli.
    pub(super) fn summary(self) -> Option<String> {
        self.pieces().next().filter(|text| text.undecoded().starts_with(COMPACTED.as_bytes()))?;
        let text: String = self.texts().collect();
        Some(text.split_once("</system>")?.1.trim().to_owned())
    }
}

/// Text may be blank, as it may be a fragment.
pub(super) fn part(block: Block<'_>, detail: Detail) -> Option<Part> {
    match block {
        Block::Unknown(json) => Some(json.to_other(block.note_unknown())),
        _ if detail == Detail::Summary => None,
        Block::Text(prose) => Some(Part::Text { text: prose.text()?.get().into() }),
        Block::Think(prose) => Some(Part::Reasoning { text: prose.think()?.get().into() }),
        Block::Media(it) => {
            let all = [
                it.image(),
                it.audio(),
                it.video(),
                it.image_url(),
                it.audio_url(),
                it.video_url(),
            ];
            let url = all.into_iter().flatten().next()?.url()?;
            if !url.undecoded().starts_with(b"blobref:") {
                return Some(Part::Attachment(media::from_url(url)));
            }
            let url = url.get();
            let (kind, hash) = url.strip_prefix("blobref:")?.rsplit_once(';')?;
            let (name, media_type) = (Some(hash.into()), Some(kind.into()));
            Some(Part::Attachment(Attachment { name, media_type, ..Attachment::default() }))
        }
    }
}

/// Adds what was typed, apart from what was injected around it. The first `injected` pieces of
/// prose are skills.
pub(super) fn prompt(content: Content<'_>, injected: usize, detail: Detail, parts: &mut Vec<Part>) {
    let mut texts = content.texts();
    parts.extend(texts.by_ref().take(injected).filter_map(|it| Part::context(it, Some("skill"))));
    tags::peel(&texts.collect::<String>(), &["system", "system-reminder", "git-context"], parts);
    parts.extend(content.extras(detail));
}

/// Absent if `detail` does not want it.
pub(super) fn call(
    id: &str,
    name: &str,
    detail: Detail,
    input: impl FnOnce() -> RawJson,
) -> Option<Part> {
    let category = if name == "AgentSwarm" { ToolCategory::Agent } else { tools::category(name) };
    tools::is_kept(detail, category, Some(id)).then(|| {
        let mut call = tools::call(id, name, input());
        call.category = category;
        Part::ToolCall(call)
    })
}

/// A tool's answer.
pub(super) struct Outcome<'a> {
    pub call_id: Cow<'a, str>,
    pub output: Option<Content<'a>>,
    /// The tool's remark on its output. In a model's context it is a piece inside `<system>`.
    pub remark: Option<Text<'a>>,
    pub failed: Option<bool>,
    pub duration_ms: Option<u64>,
}

impl Outcome<'_> {
    pub(super) fn parts(&self, detail: Detail) -> Vec<Part> {
        if detail < Detail::Full {
            return Vec::new();
        }
        let (mut output, mut remark) = (String::new(), self.remark.map(|it| it.get().into_owned()));
        for text in self.output.into_iter().flat_map(Content::texts) {
            match text.strip_prefix("<system>").and_then(|it| it.strip_suffix("</system>")) {
                Some(inner) if remark.is_none() => remark = Some(inner.to_owned()),
                _ => output += &text,
            }
        }
        let remark = remark.unwrap_or_default();
        let failed = self.failed.unwrap_or(false) || remark.starts_with("ERROR:");
        let succeeded = !failed && remark.starts_with("Command executed successfully.");
        if failed || output.is_empty() {
            let gap = if output.is_empty() || output.ends_with('\n') { "" } else { "\n" };
            output
                .extend(Some([gap, &remark]).filter(|_| !remark.is_empty()).into_iter().flatten());
        }
        let mut result = ToolResult::new(&*self.call_id, output, Some(failed));
        result.duration_ms = self.duration_ms;
        let says = |words: &[&str]| failed && words.iter().any(|it| result.text.contains(it));
        let code = result.text.rsplit_once("Command failed with exit code: ").filter(|_| failed);
        if let Some(code) = code.and_then(|(_, rest)| rest.split('.').next()?.parse().ok()) {
            result.exited(Some(code));
        } else if succeeded {
            result.exited(Some(0));
        } else if says(&["tool call is rejected by the user", "because the user rejected"]) {
            result.status = Some(ToolStatus::Denied);
        } else if says(&["Interrupted by user", "the approval request was cancelled"]) {
            result.status = Some(ToolStatus::Cancelled);
        }
        let extras = self.output.into_iter().flat_map(|output| output.extras(detail));
        [Part::ToolResult(result)].into_iter().chain(extras).collect()
    }

    /// The result of an `Agent` call names the subagent in one of its first lines.
    pub(super) fn link(&self, children: &Children, thread: &mut Thread) -> Option<()> {
        let text = self.output?.pieces().next()?.undecoded();
        let head = String::from_utf8_lossy(text.get(..400).unwrap_or(text));
        let id = head.split("\\n").find_map(|line| line.strip_prefix("agent_id: "))?;
        thread.spawned(children.get(id)?, &self.call_id);
        Some(())
    }
}

/// Fills in a message of a model's context that no origin explains.
pub(super) fn whole(
    out: &Sink<'_>,
    message: &mut Message,
    outcome: &Outcome<'_>,
    calls: Option<List<'_, openai_chat::ToolCall<'_>>>,
) {
    let (detail, parts) = (out.cx.detail, &mut message.parts);
    match (message.role, outcome.output) {
        (Role::Tool, _) => *parts = outcome.parts(detail),
        (_, None) => {}
        (Role::User, Some(content)) => match content.summary() {
            Some(summary) => {
                (message.role, *parts) = (Role::System, vec![Part::compaction(Some(summary))]);
            }
            None => prompt(content, 0, detail, parts),
        },
        (Role::Assistant, Some(content)) => {
            parts.extend(content.extras(detail));
            let text = out.wants(Detail::Text).then(|| content.texts().collect::<String>());
            parts.extend(text.and_then(Part::text));
        }
        (_, Some(content)) => {
            parts.extend(Part::context(content.texts().collect::<String>(), None))
        }
    }
    for stored in List::each(calls) {
        let function = stored.function().unwrap_or(stored.flat());
        let input = || function.arguments().map_or_else(RawJson::null, Json::to_arguments);
        let [id, name] = [stored.id(), function.name()].map(Option::unwrap_or_default);
        parts.extend(call(&id, &name, detail, input));
    }
}

pub(super) fn role(name: Option<&str>) -> Role {
    match name {
        Some("user") => Role::User,
        Some("assistant") => Role::Assistant,
        Some("tool") => Role::Tool,
        _ => Role::System,
    }
}

/// From four counts that do not overlap.
pub(super) fn usage([input, cache_read, cache_write, output]: [Option<u64>; 4]) -> Usage {
    let tokens = Tokens { input, cache_read, cache_write, output, ..Tokens::default() };
    let sent = [input, cache_read, cache_write].into_iter().flatten().reduce(u64::saturating_add);
    Usage { context_tokens: sent, ..Usage::new(UsageScope::Call, tokens) }
}
