use super::{Block, Content, Entry, Meta, Record, SessionMeta};
use crate::container::{Hashes, Input, hash};
use crate::formats::support::{MAIN, Resumable, Sink, Tree, origin_key, paths, tags};
use crate::formats::{List, Text, ai_sdk, anthropic};
use crate::model::{
    Cost, Detail, Fork, Git, Message, Part, Result, Role, Timestamp, Tokens, ToolCategory,
    ToolResult, Usage,
};

#[derive(Clone, Default)]
struct Walk {
    tree: Tree,
    forked_at: Option<Timestamp>,
    /// The shell calls that have no result yet.
    commands: Hashes,
    /// The last call that has no result yet, for a result that names none.
    last_call: Option<String>,
}

pub(super) fn session(input: &Input, out: &mut Sink<'_>) -> Result<()> {
    let mut walk = Walk::default();
    out.derive_edits();
    let beside =
        input.path().map(|path| out.document::<SessionMeta>(&path.with_extension("meta.json")));
    if let Some(meta) = beside.transpose()?.flatten() {
        let meta = meta.get();
        out.header.title = meta.title().map(Into::into);
        out.header.created_at = meta.created_at();
        if let Some(parent) = meta.parent_session_id() {
            fork(&parent, out);
            walk.forked_at = meta.forked_at();
        }
        out.report(meta.json().take_notes());
    }
    out.log::<Record, _>(input, walk.forked_at, &mut walk, |walk, out, record, number| {
        walk.record(record, number, out)
    })?;
    out.supersede(MAIN, walk.tree.abandoned(None))
}

fn fork(parent: &str, out: &mut Sink<'_>) {
    out.header.forked_from = Some(Fork::of(&out.header.agent, parent));
}

impl Resumable for Walk {}

impl Walk {
    fn record(&mut self, record: Record<'_>, number: u64, out: &mut Sink<'_>) -> Result<()> {
        if let Record::Header(header) = record {
            out.header.cwd = header.cwd().map(Into::into);
            out.header.created_at = header.timestamp().or(out.header.created_at);
            if let Some(path) = header.parent_session() {
                fork(paths::base_name(&path).trim_end_matches(".jsonl"), out);
                self.forked_at = self.forked_at.or(header.timestamp());
            }
            return Ok(());
        }
        let entry = Entry::from(record.json());
        let (id, time) = (entry.id(), entry.timestamp());
        let mut message = Message::new(Role::System, number.to_string(), time);
        message.inherited = time.is_some() && time < self.forked_at;
        message.origin_key = id.as_deref().and_then(|id| origin_key(id, time));
        message.refs.extend(out.reference(record.json()));
        // Each save of a flat file may give its lines new ids, so these go by their order.
        let in_tree = id.is_some() && !matches!(record, Record::Flat(_));
        match id {
            Some(id) if in_tree => {
                // A parent that cannot be read stands for the line before.
                let is_root = entry.json().get("parentId").is_none_or(|it| it.is_null());
                let named = entry.parent_id();
                let parent = self.tree.enter(&id, named.as_deref().or((!is_root).then_some("")));
                message.parent_id = parent.map(|parent| out.id_of(parent).to_owned());
                message.id = id.into();
            }
            id => message.native_id = id.map(Into::into),
        }
        let messages = self.messages(record, message, out);
        for message in messages {
            let number = out.tracked(MAIN, message)?;
            if in_tree {
                self.tree.emitted(number);
            }
        }
        Ok(())
    }

    fn messages(
        &mut self,
        record: Record<'_>,
        mut message: Message,
        out: &mut Sink<'_>,
    ) -> Vec<Message> {
        match record {
            Record::Message(entry) => {
                message.model = entry.model().map(Into::into);
                message.usage.extend(entry.usage().and_then(|it| usage(it, message.model.clone())));
                let said = entry.message().unwrap_or_else(|| entry.json().into());
                return self.said(said, said.meta(), message, out);
            }
            Record::Flat(line) => {
                let meta = line.metadata();
                let branch = line.git_branch().filter(|branch| branch != "-");
                let header = &mut out.header;
                header.git = Git::known(branch, None, None).or(header.git.take());
                header.cwd = header.cwd.take().or_else(|| Some(meta?.cwd()?.into()));
                header.client = header.client.take().or_else(|| Some(meta?.entrypoint()?.into()));
                return self.said(line.json().into(), meta, message, out);
            }
            Record::Compaction(it) => {
                message.parts.push(Part::compaction(it.summary().map(Text::get)))
            }
            Record::BranchSummary(it) => {
                let summary = it.summary().map(Text::get).unwrap_or_default();
                message.parts.extend(Part::context(summary, Some("branch_summary")));
            }
            Record::CustomMessage(it) => {
                let text = texts(it.content()).collect::<Vec<_>>().join("\n");
                message.parts.extend(Part::context(text, it.custom_type().as_deref()));
            }
            Record::SessionInfo(info) => {
                let name = info.name().filter(|name| !name.is_empty());
                out.header.title = name.map(Into::into).or(out.header.title.take());
                return Vec::new();
            }
            Record::Unknown(_) => {
                record.note_unknown();
                return Vec::new();
            }
            Record::Header(_) | Record::Setting(_) | Record::Custom(_) | Record::Label(_) => {
                return Vec::new();
            }
        }
        vec![message]
    }

    fn said(
        &mut self,
        said: super::Message<'_>,
        meta: Option<Meta<'_>>,
        mut message: Message,
        out: &mut Sink<'_>,
    ) -> Vec<Message> {
        let (content, detail) = (said.content(), out.cx.detail);
        let is = |flag: fn(Meta<'_>) -> Option<bool>| meta.and_then(flag) == Some(true);
        let prose = || texts(content).collect::<Vec<_>>().join("\n");
        match said.role().as_deref() {
            _ if is(|it| it.is_summary()) => message.parts.push(Part::compaction(Some(prose()))),
            Some("assistant") => {
                message.role = Role::Assistant;
                if let Some(Content::Text(text)) = content {
                    message.parts.extend(Part::text(text.get()));
                }
                blocks(content).for_each(|block| push(block, detail, &mut message.parts));
                self.pair(&mut message.parts);
            }
            Some(role @ ("user" | "tool")) => {
                let mut prompt = Vec::new();
                let mut rest = Vec::new();
                blocks(content)
                    .filter(|it| text(*it).is_none())
                    .for_each(|it| push(it, detail, &mut rest));
                let is_result = |block| {
                    matches!(
                        block,
                        Block::Anthropic(anthropic::Block::ToolResult(_))
                            | Block::AiSdk(ai_sdk::Block::ToolResult(_))
                    )
                };
                let has_results = blocks(content).any(is_result);
                let is_typed = meta.and_then(Meta::source).is_some_and(|it| it == "user");
                let is_injected = is(|it| it.is_meta())
                    || is(|it| it.is_automated())
                    || (has_results && !is_typed);
                match self.last_call.take().filter(|_| role == "tool" && !has_results) {
                    Some(id) => rest.push(Part::ToolResult(ToolResult::new(id, prose(), None))),
                    None if role == "tool" || is_injected => {
                        rest.extend(Part::context(prose(), None))
                    }
                    None => texts(content)
                        .for_each(|it| tags::peel(&it, &["system-reminder"], &mut prompt)),
                }
                self.pair(&mut rest);
                if role == "user" && !has_results {
                    prompt.append(&mut rest);
                    return vec![Message { role: Role::User, parts: prompt, ..message }];
                }
                let typed = (!prompt.is_empty()).then(|| Message {
                    role: Role::User,
                    parts: prompt,
                    ..message.clone()
                });
                return [Message { role: Role::Tool, parts: rest, ..message }]
                    .into_iter()
                    .chain(typed)
                    .collect();
            }
            Some("system") => message.parts.extend(Part::context(prose(), None)),
            _ => {
                said.json().note_unknown("message", "role");
                return Vec::new();
            }
        }
        vec![message]
    }

    /// A command that fails is not flagged; its result opens with the exit code.
    fn pair(&mut self, parts: &mut [Part]) {
        for part in parts {
            match part {
                Part::ToolCall(call) => {
                    if call.name == "monitor_command" {
                        call.category = ToolCategory::Shell;
                    }
                    self.commands
                        .extend((call.category == ToolCategory::Shell).then(|| hash(&call.id)));
                    self.last_call = Some(call.id.clone());
                }
                Part::ToolResult(result) if self.commands.remove(&hash(&result.call_id)) => {
                    let rest = result.text.strip_prefix("Exit code: ");
                    if let Some(code) =
                        rest.and_then(|it| it.split_whitespace().next()?.parse().ok())
                    {
                        result.exited(Some(code));
                    }
                }
                _ => {}
            }
        }
    }
}

fn blocks(content: Option<Content<'_>>) -> impl Iterator<Item = Block<'_>> {
    List::each(if let Some(Content::Blocks(blocks)) = content { Some(blocks) } else { None })
}

fn text(block: Block<'_>) -> Option<Text<'_>> {
    if let Block::Anthropic(anthropic::Block::Text(block)) = block { block.text() } else { None }
}

fn texts(content: Option<Content<'_>>) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    let bare = if let Some(Content::Text(text)) = content { Some(text) } else { None };
    bare.into_iter().chain(blocks(content).filter_map(text)).map(Text::get)
}

fn push(block: Block<'_>, detail: Detail, parts: &mut Vec<Part>) {
    let json = block.json();
    match block {
        Block::Anthropic(block) => anthropic::map::push_parts(block, detail, parts),
        Block::AiSdk(block) => ai_sdk::map::push_parts(block, detail, parts),
        Block::Image(image) if image.source().is_some() => {
            anthropic::map::push_parts(anthropic::Block::Media(json.into()), detail, parts);
        }
        Block::Image(_) => {
            ai_sdk::map::push_parts(ai_sdk::Block::Media(json.into()), detail, parts)
        }
        Block::Unknown(_) => parts.push(json.to_other(block.note_unknown())),
    }
}

fn usage(usage: super::Usage<'_>, model: Option<String>) -> Option<Usage> {
    let tokens = Tokens {
        input: usage.input_tokens(),
        cache_read: usage.cache_read_tokens(),
        cache_write: usage.cache_write_tokens(),
        output: usage.output_tokens(),
        costs: usage.cost_usd().map(Cost::usd).into_iter().collect(),
        ..Tokens::default()
    };
    (!tokens.is_empty()).then(|| Usage {
        model,
        cache_write_1h: usage.cache_write_tokens_1h(),
        ..Usage::of_prompt(tokens)
    })
}
