//! Visits every string of the model. No pattern here has a `..`, so a new field fails the build.

use super::Redactions;
use super::pass::{Pass, Style};
use crate::model::{
    Attachment, Chat, ChatParent, Cost, Diagnostic, Event, FileEdit, Fork, Git, Message, Origin,
    Part, RawJson, Ref, Session, SourceFile, TextEdit, Tokens, ToolCall, ToolResult, Usage,
};
use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

impl Pass<'_> {
    pub(super) fn event(&mut self, event: &mut Event) {
        let mut repeated = Pass { patterns: self.patterns, found: Redactions::default() };
        let (session, chat) = match event {
            Event::SessionStart { session, header } => {
                repeated.session(header);
                (Some(session), None)
            }
            Event::ChatStart { session, chat, header } => {
                repeated.chat(header);
                (Some(session), Some(chat))
            }
            Event::Message { session, chat, message } => {
                self.message(message);
                (Some(session), Some(chat))
            }
            Event::Superseded { session, chat, ids } => {
                repeated.ids(ids);
                (Some(session), Some(chat))
            }
            Event::Diagnostic { session, diagnostic } => {
                if session.is_some() { &mut repeated } else { self }.diagnostic(diagnostic);
                (session.as_mut(), None)
            }
            Event::SessionEnd { session, header } => {
                self.session(header);
                (Some(session), None)
            }
        };
        session.into_iter().for_each(|key| repeated.key(key));
        chat.into_iter().for_each(|id| repeated.chat_id(id));
    }

    #[cfg(feature = "tables")]
    pub(super) fn ledger(&mut self, ledger: &mut crate::history::Ledger) {
        use crate::history::Ledger;
        let Ledger { sessions, diagnostics } = ledger;
        diagnostics.iter_mut().for_each(|diagnostic| self.diagnostic(diagnostic));
        for (header, calls) in sessions {
            self.session(header);
            calls.change_ids(|id| self.ids([id]));
            for (chat, usage) in &mut calls.kinds {
                self.chat_id(chat);
                self.usage(usage);
            }
        }
    }

    #[rustfmt::skip]
    pub(super) fn session(&mut self, session: &mut Session) {
        let Session {
            key, agent, id, format, title, project, cwd, folders, git, client, agent_version,
            sources, forked_from, usage, chats, diagnostics,
            schema_version: _, detail: _, interactive: _, archived: _, created_at: _,
            updated_at: _, counts: _,
        } = session;
        self.key(key);
        self.built_in(|pass| pass.ids([agent, format]));
        self.ids([id]);
        self.each(title, Style::Title);
        self.texts([project, cwd, client, agent_version].into_iter().flatten().chain(folders));
        if let Some(Git { branch, commit, remote }) = git {
            self.texts([branch, commit, remote].into_iter().flatten());
        }
        sources.iter_mut().for_each(|SourceFile { path, size: _ }| self.path(path));
        if let Some(Fork { key, message_id }) = forked_from {
            key.iter_mut().for_each(|key| self.key(key));
            self.ids(message_id);
        }
        usage.iter_mut().for_each(|tokens| self.tokens(tokens));
        chats.iter_mut().for_each(|chat| self.chat(chat));
        diagnostics.iter_mut().for_each(|diagnostic| self.diagnostic(diagnostic));
    }

    fn chat(&mut self, Chat { id, kind: _, title, agent_name, parent, messages }: &mut Chat) {
        self.chat_id(id);
        self.each(title, Style::Title);
        self.texts(agent_name);
        if let Some(ChatParent { chat_id, message_id, tool_call_id, selection }) = parent {
            self.chat_id(chat_id);
            self.ids([message_id, tool_call_id].into_iter().flatten());
            self.texts(selection);
        }
        messages.iter_mut().for_each(|message| self.message(message));
    }

    #[rustfmt::skip]
    fn message(&mut self, message: &mut Message) {
        let Message {
            id, native_id, origin_key, parent_id, model, error, usage, parts, refs,
            role: _, timestamp: _, duration_ms: _, first_token_ms: _, max_input_tokens: _,
            max_output_tokens: _, status: _, superseded: _, inherited: _,
        } = message;
        self.ids([native_id, origin_key, parent_id].into_iter().flatten().chain([id]));
        self.texts([model, error].into_iter().flatten());
        usage.iter_mut().for_each(|usage| self.usage(usage));
        parts.iter_mut().for_each(|part| self.part(part));
        refs.iter_mut().for_each(|reference| self.reference(reference));
    }

    fn part(&mut self, part: &mut Part) {
        match part {
            Part::Text { text } | Part::Reasoning { text } => self.texts([text]),
            Part::Context { text, label } => self.texts(label.iter_mut().chain([text])),
            Part::ToolCall(ToolCall { id, native_id, name, category: _, mcp_server, input }) => {
                self.ids(native_id.iter_mut().chain([id]));
                self.texts(mcp_server.iter_mut().chain([name]));
                self.raw(input);
            }
            Part::ToolResult(ToolResult {
                call_id,
                text,
                status: _,
                exit_code: _,
                duration_ms: _,
            }) => {
                self.ids([call_id]);
                self.texts([text]);
            }
            Part::FileEdit(FileEdit { path, op: _, call_id, old_path, old, new, diff, edits }) => {
                self.ids(call_id);
                self.texts([old_path, old, new, diff].into_iter().flatten().chain([path]));
                self.texts(edits.iter_mut().map(|TextEdit { range: _, unit: _, text }| text));
            }
            Part::Attachment(Attachment { name, media_type, uri, size: _, reference }) => {
                self.texts([name, media_type, uri].into_iter().flatten());
                reference.iter_mut().for_each(|reference| self.reference(reference));
            }
            Part::Compaction { summary } => self.texts(summary),
            Part::Other { kind, raw } => {
                self.texts([kind]);
                self.raw(raw);
            }
        }
    }

    #[rustfmt::skip]
    fn usage(&mut self, usage: &mut Usage) {
        let Usage {
            tokens, model, provider, service_tier, scope: _, cache_write_1h: _, context_tokens: _,
        } = usage;
        self.tokens(tokens);
        self.texts([model, provider, service_tier].into_iter().flatten());
    }

    #[rustfmt::skip]
    fn tokens(&mut self, tokens: &mut Tokens) {
        let Tokens {
            costs, input: _, cache_read: _, cache_write: _, output: _, reasoning: _, partial: _,
        } = tokens;
        self.texts(costs.iter_mut().map(|Cost { amount: _, unit }| unit));
    }

    #[rustfmt::skip]
    fn diagnostic(&mut self, diagnostic: &mut Diagnostic) {
        let Diagnostic {
            message, path, field, code: _, severity: _, offset: _, line: _, error: _, count: _,
        } = diagnostic;
        self.texts(field.iter_mut().chain([message]));
        path.iter_mut().for_each(|path| self.path(path));
    }

    fn reference(&mut self, Ref { origin, span: _, hash: _ }: &mut Ref) {
        let Origin { mut path, mut row } = Origin::clone(origin);
        path.iter_mut().for_each(|path| self.path(path));
        self.ids(&mut row);
        let redacted = Origin { path, row };
        if redacted != **origin {
            *origin = Arc::new(redacted);
        }
    }

    fn raw(&mut self, json: &mut RawJson) {
        if let Cow::Owned(redacted) = self.json(json.as_str()) {
            *json = RawJson::from_valid(redacted);
        }
    }

    fn path(&mut self, path: &mut PathBuf) {
        if let Cow::Owned(redacted) = self.redact(&path.to_string_lossy(), Style::Text) {
            *path = redacted.into();
        }
    }

    /// In halves, so that it is still the agent and the id.
    fn key<S: AsRef<str> + From<String>>(&mut self, key: &mut S) {
        let text = key.as_ref();
        let (agent, id) = text.split_at(text.find(':').map_or(0, |at| at + 1));
        let agent = self.built_in(|pass| pass.redact(agent, Style::Id));
        match (agent, self.redact(id, Style::Id)) {
            (Cow::Borrowed(_), Cow::Borrowed(_)) => {}
            (agent, id) => *key = format!("{agent}{id}").into(),
        }
    }

    fn chat_id<S: AsRef<str> + From<String>>(&mut self, id: &mut S) {
        if id.as_ref() != "main" {
            self.each([id], Style::Id);
        }
    }

    /// For the names that this crate gives, which a caller's pattern should not spoil.
    fn built_in<T>(&mut self, visit: impl FnOnce(&mut Self) -> T) -> T {
        let patterns = std::mem::take(&mut self.patterns);
        let result = visit(self);
        self.patterns = patterns;
        result
    }

    fn ids<'s>(&mut self, ids: impl IntoIterator<Item = &'s mut String>) {
        self.each(ids, Style::Id);
    }

    fn texts<'s>(&mut self, texts: impl IntoIterator<Item = &'s mut String>) {
        self.each(texts, Style::Text);
    }

    fn each<'s, S>(&mut self, texts: impl IntoIterator<Item = &'s mut S>, style: Style)
    where
        S: AsRef<str> + From<String> + 's,
    {
        for text in texts {
            if let Cow::Owned(redacted) = self.redact(text.as_ref(), style) {
                *text = redacted.into();
            }
        }
    }
}
